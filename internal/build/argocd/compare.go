package argocd

import (
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// withSyncCheck makes a build's reviews report the fields that change with each rendering of a chart, and so keep the
// Application out of sync. It checks the finished objects, since a patch or a later source may replace such a field.
func (a *application) withSyncCheck(built unit.Built) unit.Built {
	finished := &unit.Unit{Built: built}
	compare := func(fields []unit.ChangingField) (findings []finding.Finding) {
		if len(fields) == 0 {
			return nil
		}
		for _, o := range built.Objects() {
			if sync := hook.SyncOf(o); finished.Sends(o) && !sync.IsHook && !sync.IsSkipped {
				findings = append(findings, a.checkInSync(o, fields)...)
			}
		}
		return findings
	}
	built.Reviews = slices.Clone(built.Reviews)
	for i := range built.Reviews {
		built.Reviews[i].Compare = compare
	}
	return built
}

// checkInSync reports the changing fields of an object that Argo CD compares, all in one finding.
func (a *application) checkInSync(o *manifest.Object, fields []unit.ChangingField) []finding.Finding {
	var first finding.Finding
	var pointers []string
	for _, field := range fields {
		steps := field.Path.From(o.Node)
		isPresent := field.Kind == o.Kind && len(steps) >= len(field.Path)
		if !isPresent || steps[len(steps)-1].Node().Value != field.Text {
			continue
		}
		if tokens := tokensOf(field.Path); !a.ignores(o, tokens) {
			if pointers == nil {
				first = field.Finding()
			}
			pointers = append(pointers, pointerOf(tokens))
		}
	}
	pointers = slices.Compact(slices.Sorted(slices.Values(pointers)))
	switch {
	case pointers == nil:
		return nil
	case slices.Contains(pointers, "/metadata/name"):
		return []finding.Finding{first.WithHelp("give the object a fixed name, or make it a hook")}
	}
	list := strings.Join(pointers, ", ")
	help := "give the chart a fixed value, or list " + list + " in the Application's ignoreDifferences"
	return []finding.Finding{first.WithHelp(help)}
}

// tokensOf converts a path into the tokens of a JSON pointer.
func tokensOf(path yamlnode.Path) (tokens []string) {
	for _, element := range path {
		if element.InList {
			element.Key = strconv.Itoa(element.Index)
		}
		tokens = append(tokens, element.Key)
	}
	return tokens
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func pointerOf(tokens []string) (pointer string) {
	for _, token := range tokens {
		pointer += "/" + pointerEscapes.Replace(token)
	}
	return pointer
}
