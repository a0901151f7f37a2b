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
	// in returns the field in a target.
	in func(*types.Selector) *string
	// of returns an object's own value for the field. It is nil for a label or annotation selector.
	of func(tracedObject) string
}

var targetFields = []targetField{
	{"namespace", "in", func(s *types.Selector) *string { return &s.Namespace }, tracedObject.namespace},
	{"group", "", func(s *types.Selector) *string { return &s.Group }, tracedObject.group},
	{"version", "", func(s *types.Selector) *string { return &s.Version }, tracedObject.version},
	{"labelSelector", "with", func(s *types.Selector) *string { return &s.LabelSelector }, nil},
	{"annotationSelector", "with", func(s *types.Selector) *string { return &s.AnnotationSelector }, nil},
}

func (o tracedObject) group() string { return o.current.Group }

func (o tracedObject) version() string { return o.current.Version }

func (o tracedObject) namespace() string {
	if o.isClusterScoped() {
		return ""
	}
	return o.current.Namespace
}

func (o tracedObject) String() string { return o.current.Kind + " " + o.current.Name }

// selected lists the objects that a target matches, except the ones of which nothing is known.
func (m miss) selected(target types.Selector) []tracedObject {
	return without(m.objects, func(o tracedObject) bool { return o.unknown == allAttrs || !o.isSelectedBy(&target) })
}

func (m miss) hasKind() bool {
	isOfKind := func(o tracedObject) bool { return matches(m.target.Kind, o.current.Kind, true) }
	return slices.ContainsFunc(m.objects, isOfKind)
}

// nearKind returns the kind that the target's kind may be a typo of, or "".
func (m miss) nearKind() string {
	if m.hasKind() {
		return ""
	}
	kinds := flatMap(m.objects, func(o tracedObject) []string { return []string{o.current.Kind} })
	hasExtraWord := func(kind string) bool { // as ApplicationSet has beside Application
		return strings.HasPrefix(kind, m.target.Kind) && len(kind) > len(m.target.Kind)+1
	}
	return suggest.Nearest(m.target.Kind, without(kinds, hasExtraWord))
}

// patchHelp returns the likeliest reason why a patch matches nothing.
func (m miss) patchHelp(e entry, others []*unit.Unit) string {
	var anyName types.Selector
	anyName.Kind = m.target.Kind
	names := flatMap(m.selected(anyName), func(o tracedObject) []string { return []string{o.current.Name} })
	isTarget := func(o *tracedObject) bool { return o.isSelectedBy(m.target) }
	return cmp.Or(
		m.tooEarlyHelp(e),
		m.wrongFieldHelp(),
		suggest.DidYouMean(m.target.Name, names),
		suggest.Question(m.nearKind()),
		variableHelp(names),
		otherUnitHelp(without(others, m.isUnrelated), m.target.Kind, isTarget),
		m.releaseHelp(),
		m.otherKindHelp(),
		listNames("of that kind it sees", names),
		"correct its target, or remove it",
	)
}

// variableHelp returns help if one of the names has a variable, and so may match only once that is filled in.
func variableHelp(names []string) string {
	i := slices.IndexFunc(names, hasVariable)
	if i < 0 {
		return ""
	}
	return fmt.Sprintf("variables are filled in later, so kustomize still sees the name %q", names[i])
}

// tooEarlyHelp returns help if the target selects by something that the same kustomization sets only after its patches.
func (m miss) tooEarlyHelp(e entry) string {
	for _, o := range m.objects {
		later := o
		later.setMetadata(&e.layer.Kustomization)
		if e.list == "patches" && later.isSelectedBy(m.target) {
			return fmt.Sprintf("select %s as it is before this kustomization sets its name, namespace and labels", o)
		}
	}
	return ""
}

// wrongFieldHelp returns help if one condition of the target excludes an object with the right kind and name.
func (m miss) wrongFieldHelp() string {
	var named types.Selector
	named.Kind = m.target.Kind
	named.Name = m.target.Name
	found := m.selected(named)
	for _, field := range targetFields {
		*field.in(&named) = *field.in(m.target)
		switch {
		case len(found) == 0:
			return ""
		case len(m.selected(named)) > 0:
			found = m.selected(named)
		case field.of == nil:
			help := fmt.Sprintf("its %s does not select %s", field.key, found[0])
			return cmp.Or(suggest.Question(m.nearLabel()), help)
		case field.of(found[0]) == "":
			return fmt.Sprintf("%s has no %s at this step of the build", found[0], field.key)
		default:
			return fmt.Sprintf("%s has the %s %q", found[0], field.key, field.of(found[0]))
		}
	}
	return ""
}

// otherKindHelp returns help if an object has the target's name but another kind.
func (m miss) otherKindHelp() string {
	var named types.Selector
	named.Name = m.target.Name
	if found := m.selected(named); named.Name != "" && len(found) > 0 {
		return fmt.Sprintf("%s is of the kind %s", found[0].current.Name, found[0].current.Kind)
	}
	return ""
}

const usePostRenderers = "use its values or its postRenderers"

// releaseHelp returns help if a HelmRelease of the build may make the target, whether or not its chart is available.
func (m miss) releaseHelp() string {
	sought := m.image
	if m.target != nil {
		isForFlux := m.target.Kind == deployer.HelmRelease.Kind || strings.HasSuffix(m.target.Group, "fluxcd.io")
		if isForFlux {
			return ""
		}
		sought = m.target.Name
	}
	releases := without(m.objects, func(o tracedObject) bool { return o.current.Kind != deployer.HelmRelease.Kind })
	hasRelatedName := func(o tracedObject) bool { return strings.Contains(sought, o.original.Name) }
	maker := "a HelmRelease"
	if i := slices.IndexFunc(releases, hasRelatedName); i >= 0 {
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
	return slices.ContainsFunc(m.objects, func(o tracedObject) bool { return len(o.images) > 0 })
}

// isUnrelated reports whether an entry cannot be meant for a unit's objects.
// Unless the entry targets a name, it can be meant only for a unit that the build itself deploys.
func (m miss) isUnrelated(u *unit.Unit) bool {
	if u.Deployer == nil {
		return true
	}
	isDeployer := func(o tracedObject) bool {
		return o.current.Kind == u.Deployer.Kind && o.current.Name == u.Deployer.Name()
	}
	return (m.target == nil || m.target.Name == "") && !slices.ContainsFunc(m.objects, isDeployer)
}

// otherUnitHelp returns help if another unit has the sought object. It parses only the units that mention the hint.
func otherUnitHelp(others []*unit.Unit, hint string, isSought func(*tracedObject) bool) string {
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

// listNames returns the lead, followed by the first few of the names. It is empty if there are none.
func listNames(lead string, names []string) string {
	const maxNames = 3
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) == 0 {
		return ""
	}
	if len(names) > maxNames {
		names = append(names[:maxNames], "others")
	}
	return lead + " " + strings.Join(names, ", ")
}
