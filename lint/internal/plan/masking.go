package plan

import (
	"encoding/json"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// masking hides the secrets in the two states of one object.
type masking struct {
	hider *secret.Hider
	// provided contains the values that the object passes on to Secrets.
	provided *secret.Set
	// copies hides the values of Secrets that may have been put into any field.
	copies secret.Masker
}

// maskingOf returns the masking for the two trees that are compared: an object's previous state and the object.
func (p *Pairs) maskingOf(before, after unit.ObjectState) masking {
	return masking{
		hider:    p.secrets.HiderOf(before, after),
		provided: p.secrets.ProvidedBy(unit.ObjectName{Kind: after.Object.Kind, Name: after.Object.Name()}),
		copies:   slices.Concat(p.secrets.HiddenIn(before.Unit), p.secrets.HiddenIn(after.Unit)),
	}
}

// showChange returns a field's change with its secrets hidden. If only one side is known to be passed on to a Secret,
// it hides both, since the other side may not have been built.
func (m masking) showChange(path string, before, after *yaml.Node) finding.FieldChange {
	isProvided := func(n *yaml.Node) bool { return m.provided.IsIn(yamlnode.Text(n)) }
	if yamlnode.Text(before) != "" && yamlnode.Text(after) != "" && isProvided(before) != isProvided(after) {
		m.hider.Hide(before, after)
	}
	return finding.FieldChange{Field: path, Old: m.show(before), New: m.show(after)}
}

func (m masking) show(n *yaml.Node) json.RawMessage {
	if n == nil {
		return nil
	}
	return yamlnode.AppendJSON(nil, m.hider.Masked(n))
}
