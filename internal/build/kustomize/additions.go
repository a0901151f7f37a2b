package kustomize

import (
	"cmp"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// add puts a request's settings into its root, as `kustomize edit` would.
func (l *layer) add(request *Request) {
	l.added = manifest.NewDetached(cmp.Or(request.Added, yamlnode.NewMapping()), request.Locate)
	var added types.Kustomization
	yamlnode.Decode(l.added.Node, &added) // a field of the wrong type is reported on the object that has it
	l.Namespace = cmp.Or(added.Namespace, l.Namespace)
	l.NamePrefix = cmp.Or(added.NamePrefix, l.NamePrefix)
	l.NameSuffix = cmp.Or(added.NameSuffix, l.NameSuffix)
	l.Components = append(l.Components, added.Components...)
	l.Patches = append(l.Patches, added.Patches...)
	l.Labels = append(l.Labels, added.Labels...)
	l.Replicas = append(l.Replicas, added.Replicas...)
	l.CommonLabels = merged(l.CommonLabels, added.CommonLabels)
	l.CommonAnnotations = merged(l.CommonAnnotations, added.CommonAnnotations)
	if len(added.BuildMetadata) > 0 {
		l.BuildMetadata = added.BuildMetadata
	}
	for _, image := range added.Images {
		l.addImage(image, request.ReplacesImages)
	}
	// A controller accepts an empty kustomization, but kustomize does not. Even `resources: []` is empty once it is
	// encoded again, so add some metadata.
	l.MetaData = cmp.Or(l.MetaData, &types.ObjectMeta{})
}

func merged(own, added map[string]string) map[string]string {
	if own == nil {
		return added
	}
	maps.Copy(own, added)
	return own
}

// addImage merges an image into the kustomization's entry of the same name. See Request.ReplacesImages.
func (l *layer) addImage(image types.Image, replaces bool) {
	i := slices.IndexFunc(l.Images, func(own types.Image) bool { return own.Name == image.Name })
	if i < 0 {
		i = len(l.Images)
		l.Images = append(l.Images, types.Image{Name: image.Name})
	}
	own := &l.Images[i]
	set := func(part *string, to string) {
		if to != "*" {
			*part = to
		}
	}
	if replaces || image.NewName != "" {
		set(&own.NewName, image.NewName)
	}
	if replaces || image.NewTag != "" || image.Digest != "" {
		set(&own.NewTag, image.NewTag)
		set(&own.Digest, image.Digest)
	}
}

// roots returns the kustomization's document, and then what a request added to it.
func (l *layer) roots() []*manifest.Object {
	if l.added == nil {
		return l.file.roots()
	}
	return append(l.file.roots(), l.added)
}
