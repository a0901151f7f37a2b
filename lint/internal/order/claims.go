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

// needsToBind has a claim's class, and a pod if the class waits for one. A volume of the input may make both needless.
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
		needs = append(needs, d.needFrom(d.consumersOf(claim), claim, link{at: at, why: firstConsumer}))
	}
	return needs
}

// consumersOf gives the objects whose pods may mount a claim. A release that is given its name may be one.
func (d *deployment) consumersOf(claim *index.Entry) (consumers []source) {
	for _, e := range d.all.All {
		if e.ScopedNamespace() != claim.ScopedNamespace() || !e.Document.Mentions(claim.Name) {
			continue
		}
		mounts := false
		yamlnode.Walk(e.Object().Get("spec"), func(key string, n *yaml.Node) bool {
			mounts = mounts || yamlnode.Text(n) == claim.Name && claimKey().MatchString(key)
			return !mounts
		})
		if mounts {
			consumers = append(consumers, d.sourceOf(e, false))
		}
	}
	return consumers
}
