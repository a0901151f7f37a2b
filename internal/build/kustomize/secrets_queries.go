package kustomize

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// hideQueries keeps reports from quoting a line with a URL whose query may be a token, whatever the finding is about.
func (b *build) hideQueries(built unit.Built) unit.Built {
	type line struct {
		file   string
		number int
	}
	hidden := map[line]bool{}
	for _, l := range b.layers {
		for _, r := range l.remotes {
			if !hasOwnQuery(r.entry) {
				continue
			}
			for i, text := range strings.Split(string(l.content().source.Text), "\n") {
				if strings.Contains(text, r.entry) {
					hidden[line{file: l.path, number: i + 1}] = true
				}
			}
		}
	}
	if len(hidden) == 0 {
		return built
	}
	return built.Relocate(func(location finding.Location) finding.Location {
		if hidden[line{file: location.File, number: location.Span.Line}] {
			location.Secrecy = finding.Secret
		}
		return location
	})
}

// gitOptions are what kustomize reads from the query of a repository's address.
var gitOptions = []string{"ref", "version", "timeout", "submodules"}

// hasOwnQuery reports whether a URL's query has more than kustomize's options for git. The rest may be a token.
func hasOwnQuery(entry string) bool {
	_, query, _ := strings.Cut(entry, "?")
	return slices.ContainsFunc(strings.Split(query, "&"), func(parameter string) bool {
		name, _, _ := strings.Cut(parameter, "=")
		return name != "" && !slices.Contains(gitOptions, name)
	})
}
