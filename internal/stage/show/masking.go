package show

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// writer writes one unit, and hides what a plan of it would.
type writer struct {
	unit    *unit.Unit
	secrets *unit.Secrets
	// copies has the values that may stand in any part of an object, even in its name.
	copies secret.Masker
}

func newWriter(u *unit.Unit, secrets *unit.Secrets) writer {
	w := writer{unit: u, secrets: secrets}
	// What a build has copied into a HelmRelease goes on into that one's objects.
	for above := u; above != nil; above = above.Parent {
		w.copies = append(w.copies, secrets.CopiedBy(above))
	}
	return w
}

func (w writer) nameOf(o *manifest.Object) string {
	name := secret.Name(o)
	if name.Namespace == "" && w.unit.Deployer != nil {
		name.Namespace = w.unit.Namespace
	}
	return w.copies.MaskResource(name).String()
}

// shown is the object with its secrets hidden. Aliased has those that other parts of its document make secret.
func (w writer) shown(o *manifest.Object, aliased []*yaml.Node) *yaml.Node {
	given := w.secrets.GivenBy(unit.ObjectName{Kind: o.Kind, Name: o.Name()})
	hider := secret.NewHider(slices.Concat(w.copies, secret.Masker{given, w.secrets.PasswordsOf(w.unit)}), o.Node)
	hider.Hide(aliased...)
	hider.Hide(secret.PossiblePatches(o.Node)...)
	shown := hider.Shown(o.Node)
	yamlnode.Each(shown, numberMaskedKeys)
	w.identify(shown, o)
	return shown
}

// identify gives the object the identity that a report has for it. An item of a typed List may have left out its kind.
func (w writer) identify(shown *yaml.Node, o *manifest.Object) {
	name := w.copies.MaskResource(o.Resource())
	yamlnode.Delete(shown, "apiVersion")
	yamlnode.Delete(shown, "kind")
	head := yamlnode.NewMapping()
	yamlnode.Set(head, "apiVersion", yamlnode.NewString(name.APIVersion))
	yamlnode.Set(head, "kind", yamlnode.NewString(name.Kind))
	shown.Content = append(head.Content, shown.Content...)

	for key, text := range map[string]string{"name": name.Name, "namespace": name.Namespace} {
		if n := yamlnode.Get(shown, "metadata", key); strings.Contains(yamlnode.Text(n), secret.Masked) {
			yamlnode.SetText(n, text)
		}
	}
}

// numberMaskedKeys keeps the keys of a mapping apart where masking has made them equal.
func numberMaskedKeys(mapping *yaml.Node) {
	isMasked := func(key string) bool { return strings.Contains(key, secret.Masked) }
	if !slices.ContainsFunc(yamlnode.Keys(mapping), isMasked) {
		return
	}
	taken := map[string]bool{}
	for entry := range slices.Chunk(mapping.Content, 2) {
		key, masked := entry[0], entry[0].Value
		for n := len(taken) + 1; taken[key.Value]; n++ {
			key.Value = fmt.Sprintf("%s%d", masked, n)
		}
		taken[key.Value] = true
	}
}
