package kustomize

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// imageHelp returns the likeliest reason why an entry of images matches nothing.
func (m miss) imageHelp(others []*unit.Unit) string {
	isNamed := func(text string) bool { return image.Split(text).Name == m.image }
	var names []string
	for _, o := range m.objects {
		for _, r := range o.renamed {
			if isNamed(r.from) {
				return fmt.Sprintf("%s has already replaced that name; write %q", r.by.path, r.to)
			}
		}
		for _, text := range o.images {
			if isNamed(text) {
				return fmt.Sprintf("kustomize does not take %q for an image with a tag", text)
			}
			names = append(names, image.Split(text).Name)
		}
	}
	hasImage := func(o *tracedObject) bool { return slices.ContainsFunc(o.allImages(nil), isNamed) }
	// A name that differs only in its registry or its owner is as good as a typo.
	hasSameBase := func(name string) bool { return path.Base(name) == path.Base(image.Split(m.image).Name) }
	if i := slices.IndexFunc(names, hasSameBase); i >= 0 {
		return suggest.Question(names[i])
	}
	return cmp.Or(
		suggest.DidYouMean(m.image, names),
		m.otherFieldHelp(isNamed),
		otherUnitHelp(without(others, m.isUnrelated), m.image, hasImage),
		m.releaseHelp(),
		listNames("it sees", names),
		"remove it, since there is no image at this step of the build",
	)
}

// otherFieldHelp returns help if the image is in a field that kustomize does not treat as an image.
func (m miss) otherFieldHelp(isNamed func(string) bool) string {
	for _, o := range m.objects {
		switch {
		case !slices.ContainsFunc(yamlnode.Texts(yamlnode.Get(o.source, "spec")), isNamed):
		case o.current.Kind == deployer.HelmRelease.Kind:
			return fmt.Sprintf("kustomize does not change the images of %s; %s", o, usePostRenderers)
		case strings.Contains(m.image, "/"): // a single word may be any other name
			return fmt.Sprintf("%s has it outside a container's image; name that field under configurations", o)
		}
	}
	return ""
}
