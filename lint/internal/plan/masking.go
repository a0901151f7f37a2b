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
	// given has the values that the object hands on to Secrets.
	given *secret.Set
	// copies hides the values of Secrets that may have been put into any field.
	copies secret.Masker
}

// maskingOf takes the trees that are compared, which are made from the object and its previous state.
func (p *Pairs) maskingOf(before, after unit.State) masking {
	return masking{
		hider:  p.secrets.HiderOf(before, after),
		given:  p.secrets.GivenBy(unit.ObjectName{Kind: after.Object.Kind, Name: after.Object.Name()}),
		copies: slices.Concat(p.secrets.In(before.Unit), p.secrets.In(after.Unit)),
	}
}

// showChange hides both sides of a value that only one is known to hand on to a Secret, since the other may not have been built.
func (m masking) showChange(path string, before, after *yaml.Node) finding.FieldChange {
	isGiven := func(n *yaml.Node) bool { return m.given.IsIn(yamlnode.Text(n)) }
	if yamlnode.Text(before) != "" && yamlnode.Text(after) != "" && isGiven(before) != isGiven(after) {
		m.hider.Hide(before, after)
	}
	return finding.FieldChange{Field: path, Old: m.show(before), New: m.show(after)}
}

func (m masking) show(n *yaml.Node) json.RawMessage {
	if n == nil {
		return nil
	}
	return yamlnode.AppendJSON(nil, m.hider.Shown(n))
}
