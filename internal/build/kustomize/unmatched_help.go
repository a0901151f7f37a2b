package kustomize

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// targetField is one of the conditions of a patch's target, other than the name.
type targetField struct {
	key string
	// phrase comes before its value in a message. It is empty for a field that messages leave out or name first.
	phrase string
	in     func(*types.Selector) *string
	// of gives an object's own value. It is nil for a selector.
	of func(traced) string
}

var targetFields = []targetField{
	{"namespace", "in", func(s *types.Selector) *string { return &s.Namespace }, traced.namespace},
	{"group", "", func(s *types.Selector) *string { return &s.Group }, func(o traced) string { return o.current.Group }},
	{"version", "", func(s *types.Selector) *string { return &s.Version }, func(o traced) string { return o.current.Version }},
	{"labelSelector", "with", func(s *types.Selector) *string { return &s.LabelSelector }, nil},
	{"annotationSelector", "with", func(s *types.Selector) *string { return &s.AnnotationSelector }, nil},
	{"kind", "", func(s *types.Selector) *string { return &s.Kind }, func(o traced) string { return o.current.Kind }},
}

func (o traced) namespace() string {
	if o.isClusterScoped() {
		return ""
	}
	return o.current.Namespace
}

func (o traced) String() string { return o.current.Kind + " " + o.current.Name }

// selected lists the objects that a target takes, less those that are unknown altogether.
func (m miss) selected(target types.Selector) []traced {
	return without(m.objects, func(o traced) bool { return o.unknown == anyFacet || !o.isSelectedBy(&target) })
}

func (m miss) hasKind() bool {
	return slices.ContainsFunc(m.objects, func(o traced) bool { return matches(m.target.Kind, o.current.Kind, true) })
}

func (m miss) nearKind() string {
	return suggest.Nearest(m.target.Kind, flatMap(m.objects, func(o traced) []string { return []string{o.current.Kind} }))
}

// patchHelp gives the likeliest cause.
func (m miss) patchHelp(e entry, others []*unit.Unit) string {
	anyName := *m.target
	anyName.Name = ""
	names := flatMap(m.selected(anyName), func(o traced) []string { return []string{o.current.Name} })
	isTarget := func(o *traced) bool { return m.target.Name != "" && o.isSelectedBy(m.target) }
	return cmp.Or(
		m.tooEarly(e),
		madeElsewhere(others, m.target.Kind, isTarget),
		suggest.DidYouMean(m.target.Name, names),
		m.wrongField(),
		m.releaseHelp(),
		whatThereIs("it could match", names),
		"correct its target, or remove it",
	)
}

// tooEarly is for a target that has what the same kustomization sets after its patches.
func (m miss) tooEarly(e entry) string {
	for _, o := range m.objects {
		later := o
		later.setMetadata(&e.layer.Kustomization)
		if e.list == "patches" && later.isSelectedBy(m.target) {
			return fmt.Sprintf("patches come before the namespace, name and labels that %s gets here; select it as it is before those", o)
		}
	}
	return ""
}

// wrongField finds the one condition that keeps the target from an object.
func (m miss) wrongField() string {
	for _, field := range targetFields {
		rest := *m.target
		*field.in(&rest) = ""
		found := m.selected(rest)
		switch {
		case len(found) == 0:
		case field.key == "kind" && m.nearKind() != "" && !m.hasKind():
			return suggest.Question(m.nearKind())
		case field.key == "kind" && (rest.Name == "" || m.releaseHelp() != ""):
		case field.of == nil:
			return fmt.Sprintf("its %s does not select %s", field.key, found[0])
		case field.of(found[0]) == "":
			return fmt.Sprintf("%s has no %s at this step of the build", found[0], field.key)
		default:
			return fmt.Sprintf("%s has the %s %q", found[0], field.key, field.of(found[0]))
		}
	}
	return ""
}

const usePostRenderers = "use its values or its postRenderers"

// releaseHelp is for a target that a HelmRelease of the build may make, whether or not its chart is at hand.
func (m miss) releaseHelp() string {
	for _, o := range m.objects {
		if o.current.Kind != deployer.HelmRelease.Kind || m.target != nil && strings.HasSuffix(m.target.Group, "fluxcd.io") {
			continue
		}
		sought := m.image
		if m.target != nil {
			sought = cmp.Or(m.target.Name, o.original.Name)
		}
		if strings.Contains(sought, o.original.Name) && (m.target == nil || m.target.Kind != o.current.Kind) {
			return fmt.Sprintf("if %s makes it, kustomize never sees it; %s", o, usePostRenderers)
		}
	}
	return ""
}

// madeElsewhere names the unit that has what an entry looks for. It parses only the units that mention a hint.
func madeElsewhere(others []*unit.Unit, hint string, isSought func(*traced) bool) string {
	for _, u := range others {
		if u.Deployer == nil || !u.Mentions(hint) {
			continue
		}
		for _, object := range u.Objects() {
			o := newTraced(object, true, true)
			o.current.Namespace = cmp.Or(o.current.Namespace, u.Namespace)
			if !isSought(o) {
				continue
			}
			advice := "change it there"
			if u.Deployer.Kind == deployer.HelmRelease.Kind {
				advice = usePostRenderers
			}
			return fmt.Sprintf("%s is made by %s, which this does not reach; %s", o, u.Deployer.Resource(), advice)
		}
	}
	return ""
}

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
	hasImage := func(o *traced) bool { return slices.ContainsFunc(o.allImages(nil), isNamed) }
	// A name that differs only in its registry or its owner is as good as a typo.
	isNamesake := func(name string) bool { return path.Base(name) == path.Base(image.Split(m.image).Name) }
	if i := slices.IndexFunc(names, isNamesake); i >= 0 {
		return suggest.Question(names[i])
	}
	return cmp.Or(
		suggest.DidYouMean(m.image, names),
		m.inOtherField(isNamed),
		m.releaseOf(others, hasImage),
		m.releaseHelp(),
		whatThereIs("the images here are", names),
		"remove it, since there is no image at this step of the build",
	)
}

// releaseOf is madeElsewhere for the HelmReleases of the build itself, since any unit may have the same image.
func (m miss) releaseOf(others []*unit.Unit, isSought func(*traced) bool) string {
	isApart := func(u *unit.Unit) bool {
		return u.Deployer == nil || !slices.ContainsFunc(m.objects, func(o traced) bool {
			return o.current.Kind == u.Deployer.Kind && o.current.Name == u.Deployer.Name()
		})
	}
	return madeElsewhere(without(others, isApart), m.image, isSought)
}

// inOtherField finds the image in a field that kustomize does not know for one.
func (m miss) inOtherField(isNamed func(string) bool) string {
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

// whatThereIs lists some names, if they are few.
func whatThereIs(lead string, names []string) string {
	const most = 3
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) == 0 {
		return ""
	}
	if len(names) > most {
		names = append(names[:most], "others")
	}
	return lead + " " + strings.Join(names, ", ")
}
