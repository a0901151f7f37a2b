package flux

import (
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

// usesIn lists each ${...} of a text, also those within another. A text that does not parse has none.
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

// hasDefault is isDefaultOp of envsubst.
func hasDefault(use *parse.FuncNode) bool { return strings.ContainsAny(use.Name, "-+=?") }

// scalar is a key or a value of an object, since Flux fills in both.
type scalar struct {
	text string
	// node is the value, also for its key.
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

// locationOf is where a part of a scalar is written.
func (s *substitution) locationOf(o gitops.Object, in scalar, start, end int) finding.Location {
	location := o.LocationOf(in.node)
	if in.isKey {
		return location.OfKey()
	}
	return locationInValue(s.from, location, in.text, start, end)
}

// whatReleasesDo ends the message for an undefined variable, while the cluster's Flux is not known to be strict.
const whatReleasesDo = "Flux leaves it empty or, by default from 2.9 on, fails the build"

// reportUndefined reports each variable of an object that has no value, and notes those with a default.
// Flux also works out a default that it does not need.
func (s *substitution) reportUndefined(o gitops.Object) {
	said := map[string]bool{}
	for _, in := range scalarsOf(o) {
		for _, use := range usesIn(in.text) {
			switch _, defined := s.values[use.Param]; {
			case defined:
			case hasDefault(use):
				s.defaulted[use.Param] = func() finding.Location { return o.LocationOf(in.node) }
			case len(s.absent) == 0 && !said[use.Param]:
				said[use.Param] = true
				s.report(s.undefined(o, in, use.Param))
			}
		}
	}
}

func (s *substitution) undefined(o gitops.Object, in scalar, name string) finding.Finding {
	if secret.Is(o.Node) { // the name may be part of a password
		return o.Fault(finding.UndefinedVariable, in.node, "a variable in this value is not defined, so "+whatReleasesDo).OnSecret()
	}
	nearest := suggest.DidYouMean(name, slices.Sorted(maps.Keys(s.values)))
	f := o.Fault(finding.UndefinedVariable, in.node, "${%s} is not defined, so "+whatReleasesDo, name)
	f = f.WithHelp(cmp.Or(nearest, "define it in postBuild, or write $${"+name+"} if it is not meant for Flux"))
	withoutDefault := regexp.MustCompile(`^\$\{#?` + regexp.QuoteMeta(name) + `(\}|[#%/^,]|:[^-=+?])`)
	for start := range startsOfUses(in.text) {
		if found := withoutDefault.FindString(in.text[start:]); found != "" {
			return f.In(s.locationOf(o, in, start, start+len(found)))
		}
	}
	return f
}

// malformed is the finding for an object whose text does not parse.
func (s *substitution) malformed(o gitops.Object) finding.Finding {
	const message = "Flux cannot substitute variables here, since a ${...} is not of a form that it knows"
	const help = "write $${...} if it is not meant for Flux, or annotate the object with " + deployer.SubstituteKey + ": disabled"
	for _, in := range scalarsOf(o) {
		if start, end, found := firstMalformed(in.text); found {
			return o.Finding(finding.GitOpsInvalid, in.node, message).WithHelp(help).In(s.locationOf(o, in, start, end))
		}
	}
	return o.Invalid(o.Node, message).WithHelp(help)
}

// firstMalformed finds the ${...} on which the parser fails. That ends with its line at the latest.
func firstMalformed(text string) (start, end int, found bool) {
	if _, err := parse.Parse(text); err == nil {
		return 0, 0, false
	}
	data, done := []byte(text), 0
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

// startsOfUses gives the offset of each ${ that is not escaped.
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
