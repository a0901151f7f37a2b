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
	"github.com/slipway-krm/slipway/openapi"
)

// writer writes one unit, and hides the same values as a plan of that unit would.
type writer struct {
	unit    *unit.Unit
	secrets *unit.Secrets
	catalog *openapi.Catalog
	// copies masks the secret values that may appear in any part of an object, even in its name.
	copies secret.Masker
}

func newWriter(u *unit.Unit, secrets *unit.Secrets, catalog *openapi.Catalog) writer {
	return writer{unit: u, secrets: secrets, catalog: catalog, copies: secrets.CopiesIn(u)}
}

func (w writer) nameOf(o *manifest.Object) string {
	name := secret.Name(o)
	if name.Namespace == "" && w.unit.Deployer != nil {
		name.Namespace = w.unit.Namespace
	}
	return w.copies.MaskResource(name).String()
}

// shown returns the object's tree with its secrets hidden.
func (w writer) shown(o *manifest.Object) *yaml.Node {
	shown := w.secrets.HiderOf(unit.ObjectState{Unit: w.unit, Object: o, Root: o.Node}).Masked(o.Node)
	if hasMaskedKeyBelow(shown) {
		restoreFields(shown, o.Node, w.catalog.Lookup(o.GroupVersionKind).Schema())
		yamlnode.Each(shown, numberMaskedKeys)
	}
	w.identify(shown, o)
	return shown
}

// identify sets the object's apiVersion, kind, name and namespace to those that a report would show.
// An item of a list such as a PodList may have left out its kind.
func (w writer) identify(shown *yaml.Node, o *manifest.Object) {
	name := w.copies.MaskResource(o.Resource())
	yamlnode.Delete(shown, "apiVersion")
	yamlnode.Delete(shown, "kind")
	head := yamlnode.NewMapping()
	yamlnode.Set(head, "apiVersion", yamlnode.NewString(name.APIVersion))
	yamlnode.Set(head, "kind", yamlnode.NewString(name.Kind))
	shown.Content = append(head.Content, shown.Content...)

	for key, text := range map[string]string{"name": name.Name, "namespace": name.Namespace} {
		if n := yamlnode.Get(shown, "metadata", key); isMasked(yamlnode.Text(n)) {
			yamlnode.SetText(n, text)
		}
	}
}

func isMasked(text string) bool { return strings.Contains(text, secret.Masked) }

func hasMaskedKeyBelow(root *yaml.Node) (found bool) {
	yamlnode.Walk(root, func(key string, _ *yaml.Node) bool {
		found = found || isMasked(key)
		return !found
	})
	return found
}

// restoreFields puts back the keys that the kind's schema declares. If a Secret holds a word such as "value",
// masking the keys of that name would spoil the object, and give the word away.
func restoreFields(shown, original *yaml.Node, schema openapi.Schema) {
	for i, item := range yamlnode.Items(shown) {
		restoreFields(item, original.Content[i], schema.Element())
	}
	for i := 0; yamlnode.IsMapping(shown) && i < len(shown.Content); i += 2 {
		key := original.Content[i].Value
		if isMasked(shown.Content[i].Value) && slices.Contains(schema.Fields(), key) {
			shown.Content[i] = yamlnode.NewString(key)
		}
		field, _ := schema.Field(key)
		restoreFields(shown.Content[i+1], original.Content[i+1], field)
	}
}

// numberMaskedKeys keeps the keys of a mapping apart where masking has made them equal.
func numberMaskedKeys(mapping *yaml.Node) {
	if !slices.ContainsFunc(yamlnode.Keys(mapping), isMasked) {
		return
	}
	taken := map[string]bool{}
	for entry := range slices.Chunk(mapping.Content, 2) {
		key := entry[0]
		masked := key.Value
		for n := len(taken) + 1; taken[key.Value]; n++ {
			key.Value = fmt.Sprintf("%s%d", masked, n)
		}
		taken[key.Value] = true
	}
}
