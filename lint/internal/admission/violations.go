package admission

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// placeViolation reports an engine's objection on its field.
func (d *dispatcher) placeViolation(t target, r *policy.Request, p *enginePolicy, v policy.Violation) {
	at := t.written(yamlnode.FromValue(r.Object()), fieldOf(v, r, p))
	// An engine that names the field has compared only that value.
	if t.CountOpaque(at) > 0 && (v.Field == "" || len(at.Content) == 0) {
		d.leaveOut(p.Source, p.remedy, "it depends on a value that is encrypted or filled in later")
		return
	}
	if at == t.Node {
		at = t.name()
	}
	t.reportViolation(at, p, v)
}

// fieldOf searches for the field of a violation, unless the engine has named it.
func fieldOf(v policy.Violation, r *policy.Request, p *enginePolicy) string {
	if v.Field != "" {
		return v.Field
	}
	isSame := func(other policy.Violation) bool {
		return other.Rule == v.Rule && other.Message == v.Message && other.Computed == v.Computed && other.Code == v.Code
	}
	return policy.Locate(r.Object(), v.Code, func(part policy.Object) bool {
		return slices.ContainsFunc(p.Validate(r.With(part)).Violations, isSame)
	})
}

// written follows a path of the admitted object as far as the manifest has it.
func (t target) written(admitted *yaml.Node, path string) *yaml.Node {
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

// counterpart takes a step in another tree. It finds an item by its name, since a mutation may have added others.
func counterpart(from *yaml.Node, step yamlnode.Step) *yaml.Node {
	if yamlnode.IsMapping(step.Parent) {
		return yamlnode.Get(from, step.Key())
	}
	items, name := yamlnode.Items(from), yamlnode.TextAt(step.Node(), "name")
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
	message := t.messageOf(v)
	switch {
	case !v.Enforced:
		t.Add(t.Finding(policyWarns, at, "%s objects to %s: %s", who, t.pronoun(), message).WithHelp(v.Doubt))
	case v.Doubt != "":
		t.Add(t.Finding(policyWarns, at, "%s may refuse %s: %s", who, t.pronoun(), message).WithHelp(v.Doubt))
	case t.dependent == nil:
		t.refuse(at, who+" refuses it: "+message, p, v)
	default:
		t.refuse(at, who+": "+message, p, v)
	}
}

// refuse gives a warning if a mutation that was not run may set a key that the policy speaks of.
func (t target) refuse(at *yaml.Node, message string, p *enginePolicy, v policy.Violation) {
	refusal := t.denial(at, message).WithHelp(v.Help)
	spec := cmp.Or(p.Source.Object().Get("spec"), yamlnode.NewMapping())
	if admitted := t.verdict.Admitted; admitted.IsIncomplete() &&
		policy.Keys(admitted.MaySet).AreIn(yamlnode.AppendJSON([]byte(v.Code+v.Field), spec)) {
		refusal = unlessCurable(t.verdict, refusal)
	}
	t.Add(refusal)
}

// messageOf leaves out a computed message that could spell out a secret.
func (t target) messageOf(v policy.Violation) string {
	if v.Computed != "" && (t.Kind == "Secret" || v.ReadsSecret) {
		return cmp.Or(strings.TrimSpace(v.Message), "its message is not shown, since it could hold a Secret's values")
	}
	return cmp.Or(strings.TrimSpace(v.Computed), strings.TrimSpace(v.Message), "it gives no message")
}
