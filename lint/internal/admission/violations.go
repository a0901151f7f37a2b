package admission

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// reportViolations reports each violation of an engine's policy on the field that causes it.
func (d *dispatcher) reportViolations(t target, r *policy.Request, p *enginePolicy, violations []policy.Violation) {
	if len(violations) == 0 {
		return
	}
	ask := func(part policy.Object) []policy.Violation { return p.Validate(r.With(part)).Violations }
	admitted := yamlnode.FromValue(r.Object())
	fields := policy.LocateAll(r.Object(), violations, ask)
	for i, v := range violations {
		v.Field = fields[i]
		at := t.originalNode(admitted, v.Field)
		recurs := func(part policy.Object) bool { return slices.ContainsFunc(ask(part), v.IsSame) }
		switch {
		case t.dependsOnOpaque(at, v.Code, r.Object(), recurs):
			d.recordNotRun(p.Source, p.remedy, policy.ErrOpaque)
		case at == t.Node:
			t.reportViolation(t.nameNode(), p, v)
		default:
			t.reportViolation(at, p, v)
		}
	}
}

// originalNode finds the manifest's node for a path in the admitted object. It follows the path as far as it exists.
func (t target) originalNode(admitted *yaml.Node, path string) *yaml.Node {
	if key, isData := strings.CutPrefix(path, "data"); isData && t.Kind == "Secret" {
		// The server moves stringData into data.
		if plain, rest := yamlnode.Follow(t.root, "stringData"+key); rest == "" {
			return plain
		}
	}
	at := t.root
	reached, _ := yamlnode.Follow(admitted, path)
	for _, step := range yamlnode.StepsBetween(admitted, reached) {
		next := counterpart(at, step)
		if next == nil {
			break
		}
		at = next
	}
	return at
}

// counterpart takes the same step in another tree, or returns nil. It finds a list item by its name, since a mutation
// may have added other items.
func counterpart(from *yaml.Node, step yamlnode.Step) *yaml.Node {
	if yamlnode.IsMapping(step.Parent) {
		return yamlnode.Get(from, step.Key())
	}
	items := yamlnode.Items(from)
	name := yamlnode.TextAt(step.Node(), "name")
	hasName := func(item *yaml.Node) bool { return yamlnode.TextAt(item, "name") == name }
	i := slices.Index(step.Parent.Content, step.Node())
	if i >= len(items) || !hasName(items[i]) {
		if i = slices.IndexFunc(items, hasName); i < 0 || name == "" {
			return nil
		}
	}
	return items[i]
}

func (t target) reportViolation(at *yaml.Node, p *enginePolicy, v policy.Violation) {
	who := fmt.Sprintf("%s %q", p.Source.Kind, p.Source.Name)
	if v.Rule != "" {
		who += fmt.Sprintf(" (rule %s)", v.Rule)
	}
	if t.IsUnreached() {
		v.Caveat = cmp.Or(v.Caveat, "no cluster is known to deploy this object, and whoever does may change it")
	}
	message := t.messageOf(v)
	var f finding.Finding
	switch {
	case !v.Enforced:
		f = t.Finding(policyWarns, at, "%s objects to %s: %s", who, t.pronoun(), message).WithHelp(v.Caveat)
	case v.Caveat != "":
		f = t.Finding(policyWarns, at, "%s may refuse %s: %s", who, t.pronoun(), message).WithHelp(v.Caveat)
	case t.dependent == nil:
		f = t.refusal(at, who+" refuses it: "+message, p, v)
	default:
		f = t.refusal(at, who+": "+message, p, v)
	}
	t.Add(f.ByPolicy(who))
}

// refusal returns the finding for an enforced violation. It is only a warning if a mutation that was not run may set
// a key that the policy mentions.
func (t target) refusal(at *yaml.Node, message string, p *enginePolicy, v policy.Violation) finding.Finding {
	refusal := t.denial(at, message).WithHelp(v.Help)
	if !t.verdict.Admitted.IsIncomplete() {
		return refusal
	}
	spec := cmp.Or(p.Source.Object().Get("spec"), yamlnode.NewMapping())
	text := yamlnode.AppendJSON([]byte(v.Code+v.Field), spec)
	if policy.Keys(t.verdict.Admitted.MaySet).AreIn(text) {
		return asFixable(refusal)
	}
	return refusal
}

// messageOf returns a violation's message. It withholds a computed message that could reveal a Secret, and masks the
// passwords in any other.
func (t target) messageOf(v policy.Violation) string {
	fixed := strings.TrimSpace(v.Message)
	computed := strings.TrimSpace(v.Computed)
	if computed == "" {
		return cmp.Or(fixed, "it gives no message")
	}
	states := []*yaml.Node{t.Node}
	if previous := t.Previous(); previous != nil {
		states = append(states, previous.Node)
	}
	if v.ReadsSecret || t.Kind == "Secret" || slices.ContainsFunc(states, secret.IsWithin) {
		return cmp.Or(fixed, "its message is not shown, since it could hold a Secret's values")
	}
	passwords := &secret.Set{}
	for _, state := range states {
		passwords.AddWords(slices.DeleteFunc(secret.NamedPasswords(state), isNoPassword)...)
	}
	return secret.Masker{passwords}.Mask(computed)
}

func isNoPassword(text string) bool { return !secret.MayBePassword(text) }
