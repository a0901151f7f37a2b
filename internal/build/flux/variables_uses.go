package flux

import (
	"bytes"
	"cmp"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst/parse"
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// usesIn lists each ${...} of a text, including nested ones. It returns nil for a text that does not parse.
func usesIn(text string) (uses []*parse.FuncNode) {
	if !strings.Contains(text, "${") {
		return nil
	}
	tree, err := parse.Parse(text)
	if err != nil {
		return nil
	}
	for pending := []parse.Node{tree.Root}; len(pending) > 0; pending = pending[1:] {
		switch n := pending[0].(type) {
		case *parse.ListNode:
			pending = append(pending, n.Nodes...)
		case *parse.FuncNode:
			pending = append(pending, n.Args...)
			uses = append(uses, n)
		}
	}
	return uses
}

func variablesIn(text string) (names []string) {
	for _, use := range usesIn(text) {
		names = append(names, use.Param)
	}
	return names
}

// hasDefault reports whether a use has a default, as in ${NAME:=x}. It follows isDefaultOp of envsubst.
func hasDefault(use *parse.FuncNode) bool { return strings.ContainsAny(use.Name, "-+=?") }

// scalar is a key or a value of an object. Flux substitutes in both.
type scalar struct {
	text string
	// node is always the value, even if the scalar is its key.
	node  *yaml.Node
	isKey bool
}

func scalarsOf(o gitops.Object) (all []scalar) {
	// Flux's own CRDs explain variables by examples, which the user cannot change.
	isFluxCRD := o.GroupKind() == manifest.CRDKind && strings.HasSuffix(o.Name(), ".fluxcd.io")
	yamlnode.Walk(o.Node, func(key string, n *yaml.Node) bool {
		if !isFluxCRD || key != "description" {
			all = append(all, scalar{text: n.Value, node: n})
		}
		for key, value := range yamlnode.Entries(n) {
			all = append(all, scalar{text: key, node: value, isKey: true})
		}
		return true
	})
	return all
}

// locationOf returns where the bytes of a scalar from start to end are written.
func (s *substitution) locationOf(o gitops.Object, in scalar, start, end int) finding.Location {
	location := o.LocationOf(in.node)
	if in.isKey {
		return location.OfKey()
	}
	return locateInValue(s.from, location, in.text, start, end)
}

// dependsOnVersion ends the message for an undefined variable, as long as the cluster's Flux is not known to be strict.
const dependsOnVersion = "Flux leaves it empty or, by default from 2.9 on, fails the build"

// reportUndefined reports each undefined variable of an object once, and records the ones that have a default.
// It includes the variables within a default, since Flux evaluates even a default that it does not need.
func (s *substitution) reportUndefined(o gitops.Object) {
	reported := map[string]bool{}
	for _, in := range scalarsOf(o) {
		for _, use := range usesIn(in.text) {
			switch _, defined := s.values[use.Param]; {
			case defined:
			case hasDefault(use):
				s.defaulted[use.Param] = func() finding.Location { return o.LocationOf(in.node) }
			case len(s.missing) == 0 && !reported[use.Param]:
				reported[use.Param] = true
				s.report(s.undefined(o, in, use.Param))
			}
		}
	}
}

func (s *substitution) undefined(o gitops.Object, in scalar, name string) finding.Finding {
	if secret.Is(o.Node) { // the name may be part of a password
		const message = "a variable in this value is not defined, so " + dependsOnVersion
		return o.FindingAt(finding.UndefinedVariable, in.node, message).OnSecret()
	}
	nearest := suggest.DidYouMean(name, slices.Sorted(maps.Keys(s.values)))
	f := o.FindingAt(finding.UndefinedVariable, in.node, "${%s} is not defined, so "+dependsOnVersion, name)
	f = f.WithHelp(cmp.Or(nearest, "define it in postBuild, or write $${"+name+"} if it is not meant for Flux"))
	withoutDefault := regexp.MustCompile(`^\$\{#?` + regexp.QuoteMeta(name) + `(\}|[#%/^,]|:[^-=+?])`)
	for start := range startsOfUses(in.text) {
		if found := withoutDefault.FindString(in.text[start:]); found != "" {
			return f.In(s.locationOf(o, in, start, start+len(found)))
		}
	}
	return f
}

// malformed makes the finding for an object whose variables do not parse.
func (s *substitution) malformed(o gitops.Object) finding.Finding {
	const message = "Flux cannot substitute variables here, since a ${...} is not of a form that it knows"
	const help = "write $${...} if it is not meant for Flux, " +
		"or annotate the object with " + deployer.SubstituteKey + ": disabled"
	for _, in := range scalarsOf(o) {
		if start, end, found := firstMalformed(in.text); found {
			return o.Finding(finding.GitOpsInvalid, in.node, message).WithHelp(help).In(s.locationOf(o, in, start, end))
		}
	}
	return o.Invalid(o.Node, message).WithHelp(help)
}

// firstMalformed finds the ${...} on which the parser fails. The range never goes past the end of its line.
func firstMalformed(text string) (start, end int, found bool) {
	if _, err := parse.Parse(text); err == nil {
		return 0, 0, false
	}
	data := []byte(text)
	done := 0
	for start := range startsOfUses(text) {
		if start < done {
			continue
		}
		use := useAtStart(data[start:])
		if _, err := parse.Parse(use); err != nil || use == "" {
			line, _, _ := strings.Cut(cmp.Or(use, text[start:]), "\n")
			return start, start + len(line), true
		}
		done = start + len(use)
	}
	return 0, len(text), true
}

// startsOfUses yields the offset of each ${ that is not escaped.
func startsOfUses(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; at < len(text); at++ {
			if strings.HasPrefix(text[at:], "$$") {
				at++
			} else if strings.HasPrefix(text[at:], "${") && !yield(at) {
				return
			}
		}
	}
}

// useAtStart returns the ${...} that a text starts with, including any nested ones, or "" if it is not closed.
func useAtStart(text []byte) string {
	open := 0
	for at, c := range text {
		if bytes.HasPrefix(text[at:], []byte("${")) {
			open++
		} else if c == '}' {
			if open--; open == 0 {
				return string(text[:at+1])
			}
		}
	}
	return ""
}
