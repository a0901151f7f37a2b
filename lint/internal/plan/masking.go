package plan

import (
	"encoding/json"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// masking hides the secrets in the two states of one object.
type masking struct {
	secret     map[*yaml.Node]bool
	secretKeys []string
	// given has the values that the object hands on to Secrets.
	given *secret.Set
	// copies hides the values of Secrets that may have been put into any field. all also hides those that are given.
	copies, all secret.Masker
}

// maskingOf takes the trees that are compared, which are made from the object and its previous state.
func (p *Pairs) maskingOf(e, previous *index.Entry, trees ...*yaml.Node) masking {
	m := masking{
		secret: map[*yaml.Node]bool{},
		given:  p.secrets.GivenBy(unit.ObjectName{Kind: e.Kind, Name: e.Name}),
	}
	for _, u := range []*unit.Unit{e.Unit(), previous.Unit()} {
		m.copies = append(m.copies, p.secrets.CopiedBy(u), p.secrets.PasswordsOf(u))
	}
	m.all = append(secret.Masker{m.given}, m.copies...)
	for _, root := range trees {
		values, keys := secret.Within(root)
		for _, value := range values {
			m.secret[value] = true
		}
		m.secretKeys = append(m.secretKeys, keys...)
	}
	return m
}

// showChange hides both sides of a value that only one is known to hand on to a Secret, since the other may not have been built.
func (m masking) showChange(path string, before, after *yaml.Node) finding.FieldChange {
	isGiven := func(n *yaml.Node) bool { return m.given.IsIn(yamlnode.Text(n)) }
	if yamlnode.Text(before) != "" && yamlnode.Text(after) != "" && isGiven(before) != isGiven(after) {
		m.secret[before], m.secret[after] = true, true
	}
	return finding.FieldChange{Field: path, Old: m.show(before), New: m.show(after)}
}

func (m masking) show(n *yaml.Node) json.RawMessage {
	if n == nil {
		return nil
	}
	return yamlnode.AppendJSON(nil, m.masked(n))
}

func (m masking) masked(n *yaml.Node) *yaml.Node {
	if m.secret[n] {
		return yamlnode.NewString(secret.Masked)
	}
	if text := m.all.MaskData(n.Value); text != n.Value {
		return yamlnode.NewString(text)
	}
	shown := *n
	shown.Content = nil
	for i, child := range n.Content {
		if yamlnode.IsMapping(n) && i%2 == 0 {
			child = yamlnode.NewString(m.shownKey(child.Value))
		}
		shown.Content = append(shown.Content, m.masked(child))
	}
	return &shown
}

func (m masking) shownKey(key string) string {
	if slices.Contains(m.secretKeys, key) {
		return secret.Masked
	}
	return key
}
