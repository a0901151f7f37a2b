package order

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

var (
	storageClass = schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
	volume       = schema.GroupKind{Kind: "PersistentVolume"}
	claimKey     = lazy.Regexp(`(?i)claim|pvc`)
)

// needsToBind lists what a claim needs to be bound: its StorageClass, and a pod if the class waits for a consumer.
// A PersistentVolume in the input may make these unnecessary.
func (d *deployment) needsToBind(claim *index.Entry) []*need {
	at := claim.Object().Get("spec", "storageClassName")
	classes := slices.DeleteFunc(d.all.Named(storageClass, index.Any), func(class *index.Entry) bool {
		if at == nil {
			return class.Object().Annotation("storageclass.kubernetes.io/is-default-class") != "true"
		}
		return class.Name != yamlnode.Text(at)
	})
	if len(classes) != 1 || claim.Object().Get("spec", "volumeName") != nil {
		return nil
	}
	class := classes[0]
	var needs []*need
	isOfClass := func(e *index.Entry) bool {
		return yamlnode.TextAt(e.Object().Node, "spec", "storageClassName") == class.Name
	}
	if at != nil && !slices.ContainsFunc(d.all.Named(volume, index.Any), isOfClass) {
		target := index.Ref{GroupKind: storageClass, Name: class.Name}
		needs = append(needs, d.needOf(claim, link{target: target, at: at, why: running}))
	}
	if yamlnode.Text(class.Object().Get("volumeBindingMode")) == "WaitForFirstConsumer" {
		at = cmp.Or(at, claim.Object().Get("metadata", "name"))
		consumers := d.consumers.Get(claim.ScopedNamespace(), d.findConsumers)[claim.Name]
		needs = append(needs, d.needFrom(consumers, claim, link{at: at, why: firstConsumer}))
	}
	return needs
}

// findConsumers maps each claim's name to the objects whose pods may mount it.
// These include a release that has the name among its values.
func (d *deployment) findConsumers(namespace string) map[string][]provider {
	consumers := map[string][]provider{}
	for _, e := range d.all.All {
		// The text of a list is not searched again for each of its items.
		if e.ScopedNamespace() != namespace || e.Item == 0 && !claimKey().Match(e.Document.Body()) {
			continue
		}
		yamlnode.Walk(e.Object().Get("spec"), func(key string, n *yaml.Node) bool {
			if name := yamlnode.Text(n); name != "" && claimKey().MatchString(key) {
				consumers[name] = append(consumers[name], d.providerOf(e, false))
			}
			return true
		})
	}
	return consumers
}
