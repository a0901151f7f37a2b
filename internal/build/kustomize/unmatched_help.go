package kustomize

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
)

// targetField is one of the conditions of a patch's target, other than the kind and the name.
type targetField struct {
	key string
	// phrase comes before its value in a message. It is empty for a field that messages leave out.
	phrase string
	in     func(*types.Selector) *string
	// of gives an object's own value. It is nil for a selector.
	of func(traced) string
}

var targetFields = []targetField{
	{"namespace", "in", func(s *types.Selector) *string { return &s.Namespace }, traced.namespace},
	{"group", "", func(s *types.Selector) *string { return &s.Group }, traced.group},
	{"version", "", func(s *types.Selector) *string { return &s.Version }, traced.version},
	{"labelSelector", "with", func(s *types.Selector) *string { return &s.LabelSelector }, nil},
	{"annotationSelector", "with", func(s *types.Selector) *string { return &s.AnnotationSelector }, nil},
}

func (o traced) group() string { return o.current.Group }

func (o traced) version() string { return o.current.Version }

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
	if m.hasKind() {
		return ""
	}
	kinds := flatMap(m.objects, func(o traced) []string { return []string{o.current.Kind} })
	hasWordMore := func(kind string) bool { // as ApplicationSet has beside Application
		return strings.HasPrefix(kind, m.target.Kind) && len(kind) > len(m.target.Kind)+1
	}
	return suggest.Nearest(m.target.Kind, without(kinds, hasWordMore))
}

// patchHelp gives the likeliest cause.
func (m miss) patchHelp(e entry, others []*unit.Unit) string {
	var anyName types.Selector
	anyName.Kind = m.target.Kind
	names := flatMap(m.selected(anyName), func(o traced) []string { return []string{o.current.Name} })
	isTarget := func(o *traced) bool { return o.isSelectedBy(m.target) }
	return cmp.Or(
		m.tooEarly(e),
		m.wrongField(),
		suggest.DidYouMean(m.target.Name, names),
		suggest.Question(m.nearKind()),
		unfilled(names),
		madeElsewhere(without(others, m.isApart), m.target.Kind, isTarget),
		m.releaseHelp(),
		m.otherKind(),
		whatThereIs("of that kind it sees", names),
		"correct its target, or remove it",
	)
}

// unfilled is for a name that may be the sought one only once its variables are filled in.
func unfilled(names []string) string {
	i := slices.IndexFunc(names, hasVariable)
	if i < 0 {
		return ""
	}
	return fmt.Sprintf("variables are filled in later, so kustomize still sees the name %q", names[i])
}

// tooEarly is for a target that has what the same kustomization sets after its patches.
func (m miss) tooEarly(e entry) string {
	for _, o := range m.objects {
		later := o
		later.setMetadata(&e.layer.Kustomization)
		if e.list == "patches" && later.isSelectedBy(m.target) {
			return fmt.Sprintf("select %s as it is before this kustomization sets its name, namespace and labels", o)
		}
	}
	return ""
}

// wrongField finds a condition that keeps the target from an object of its kind and name.
func (m miss) wrongField() string {
	var named types.Selector
	named.Kind, named.Name = m.target.Kind, m.target.Name
	found := m.selected(named)
	for _, field := range targetFields {
		*field.in(&named) = *field.in(m.target)
		switch {
		case len(found) == 0:
			return ""
		case len(m.selected(named)) > 0:
			found = m.selected(named)
		case field.of == nil:
			return cmp.Or(suggest.Question(m.nearLabel()), fmt.Sprintf("its %s does not select %s", field.key, found[0]))
		case field.of(found[0]) == "":
			return fmt.Sprintf("%s has no %s at this step of the build", found[0], field.key)
		default:
			return fmt.Sprintf("%s has the %s %q", found[0], field.key, field.of(found[0]))
		}
	}
	return ""
}

// otherKind finds the object of the target's name.
func (m miss) otherKind() string {
	var named types.Selector
	named.Name = m.target.Name
	if found := m.selected(named); named.Name != "" && len(found) > 0 {
		return fmt.Sprintf("%s is of the kind %s", found[0].current.Name, found[0].current.Kind)
	}
	return ""
}

const usePostRenderers = "use its values or its postRenderers"

// releaseHelp is for a target that a HelmRelease of the build may make, whether or not its chart is at hand.
func (m miss) releaseHelp() string {
	sought := m.image
	if m.target != nil {
		isForFlux := m.target.Kind == deployer.HelmRelease.Kind || strings.HasSuffix(m.target.Group, "fluxcd.io")
		if isForFlux {
			return ""
		}
		sought = m.target.Name
	}
	releases := without(m.objects, func(o traced) bool { return o.current.Kind != deployer.HelmRelease.Kind })
	isNamesake := func(o traced) bool { return strings.Contains(sought, o.original.Name) }
	maker := "a HelmRelease"
	if i := slices.IndexFunc(releases, isNamesake); i >= 0 {
		maker = releases[i].String()
	} else if len(releases) == 0 || m.hasOwnCandidates() {
		return ""
	}
	return fmt.Sprintf("if %s makes it, kustomize never sees it; %s", maker, usePostRenderers)
}

// hasOwnCandidates reports whether the build has any object of the target's kind, or else any image.
func (m miss) hasOwnCandidates() bool {
	if m.target != nil {
		return m.hasKind()
	}
	return slices.ContainsFunc(m.objects, func(o traced) bool { return len(o.images) > 0 })
}

// isApart holds for a unit that cannot be meant. Unless a target has a name, only one that the build deploys can be.
func (m miss) isApart(u *unit.Unit) bool {
	if u.Deployer == nil {
		return true
	}
	isDeployer := func(o traced) bool { return o.current.Kind == u.Deployer.Kind && o.current.Name == u.Deployer.Name() }
	return (m.target == nil || m.target.Name == "") && !slices.ContainsFunc(m.objects, isDeployer)
}

// madeElsewhere names the unit that has what an entry looks for. It parses only the units that mention a hint.
func madeElsewhere(others []*unit.Unit, hint string, isSought func(*traced) bool) string {
	for _, u := range others {
		if !u.Mentions(hint) {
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
