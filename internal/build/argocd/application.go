package argocd

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// application builds the unit of an Application.
type application struct {
	fill.Trees
	cluster *gitops.Cluster
	// specs are its sources as they were written.
	specs []*yaml.Node
	// unknown is the first text in those that has an unknown parameter. It may be nil.
	unknown *yaml.Node
}

func followApplication(cluster *gitops.Cluster, o gitops.Object) gitops.Lead {
	a := &application{Trees: fill.NewTrees(cluster, o), cluster: cluster, specs: deployer.ArgoSources(o.Get("spec"))}
	a.unknown = firstUnknown(yamlnode.NewList(a.specs...))
	lead := gitops.Lead{
		Folders:   foldersOf(cluster, o.Get("spec")),
		Namespace: a.namespace(),
		Apply:     unit.Applying{Mode: a.applyMode(), NeedsNamespace: a.needsNamespace(), ByArgoCD: true},
		Build:     a.build,
		Paths:     a.paths,
	}
	if destination := deployer.ArgoDestinationOf(o.Get("spec")); !destination.IsLocal() {
		lead.Destination = cache.WithoutCredentials(cmp.Or(destination.Name, destination.Server))
		if parts := unknownPattern().FindStringSubmatch(lead.Destination); parts != nil {
			lead.Destination = parts[1]
		}
	}
	lead.Last = slices.ContainsFunc(a.specs, a.isChart)
	return lead
}

func (a *application) build() (unit.Built, error) {
	var parts []unit.Built
	if len(a.specs) == 0 {
		parts = append(parts, unit.Failed(a.lacks(a.Get("spec"), "the Application has no source")))
	}
	for _, spec := range a.specs {
		part, err := a.buildSource(spec)
		if err != nil {
			return unit.Built{}, err
		}
		parts = append(parts, part)
	}
	whole := unit.Built{
		Findings:     slices.Concat(a.checkNamespace(), a.checkRefs()),
		Dropped:      overrides(parts, a.namespace()),
		Placeholders: a.passesPlaceholders(),
	}
	if a.unknown != nil {
		n := cmp.Or(decisiveUnknown(a.specs...), a.unknown)
		whole.Findings = append(whole.Findings, dependsOnCluster(a.Trees, a.LocationOf(n), n.Value, a.maker().Name()))
	}
	return a.comparing(withoutUnappliedHooks(unit.Merge(append(parts, whole)...))), nil
}

// maker is the set that has generated the Application, or else the Application itself.
func (a *application) maker() *manifest.Object {
	if by := a.Unit.Deployer; by != nil && by.GroupKind() == deployer.ApplicationSet {
		return by
	}
	return a.Object.Object
}

// passesPlaceholders reports whether a ${VAR} in what is deployed may be filled in later. A stand-in's destination does not get there.
func (a *application) passesPlaceholders() bool {
	if a.maker() == a.Object.Object {
		return a.Unit.Placeholders
	}
	return a.Unit.Parent.Placeholders || a.unknown != nil
}

func (a *application) buildSource(spec *yaml.Node) (unit.Built, error) {
	s := &source{application: a, spec: spec}
	if decisiveUnknown(spec) != nil {
		return a.withOtherSources(unit.Failed()), nil
	}
	built, err := s.build()
	if refusal, isOutside := errors.AsType[*files.OutsideError](err); isOutside {
		err = unit.NotInSource(refusal.Path, refusal).In(a.LocationOf(spec)).About(a.Subject())
	}
	if why, isFault := errors.AsType[finding.Finding](err); isFault {
		built, err = unit.Failed(why), nil
	}
	if err != nil {
		return unit.Built{}, err
	}
	built = unit.Merge(built, s.noted)
	empty, err := s.checkNotEmpty(built)
	built.Findings = append(built.Findings, empty...)
	if a.unknown != nil { // the Application has one finding for all of these
		built.Findings = slices.DeleteFunc(built.Findings, isDueToUnknown)
	}
	return a.withOtherSources(s.blame(built)), err
}

func (a *application) withOtherSources(built unit.Built) unit.Built {
	if built.Missing == unit.TheBuild && len(built.Sources) == 0 && len(a.specs) > 1 {
		built.Missing = unit.SomeObjects // those of the other sources are as they would be applied
	}
	return built
}

// lacks reports an absent field. That is only unchecked if an overlay that failed to build, or a chart's values, might supply it.
func (a *application) lacks(at *yaml.Node, message string) finding.Finding {
	switch {
	case a.Unit.Missing == unit.TheBuild:
		return a.Unchecked(at, "%s before its overlay is applied, so it was not followed", message)
	case a.Unit.RestsOnDefaults():
		return a.Unchecked(at, "%s without given values, so it was not followed", message)
	}
	return a.Invalid(at, "%s", message)
}

func (a *application) applyMode() unit.ApplyMode {
	options := yamlnode.Items(a.Spec("syncPolicy", "syncOptions"))
	has := func(option string) bool {
		return slices.ContainsFunc(options, func(given *yaml.Node) bool { return given.Value == option })
	}
	switch {
	case has("Replace=true"):
		return unit.Replacing
	case has("ServerSideApply=true"):
		return unit.ServerSide
	}
	return unit.ClientSide
}

// namespace is the destination's. It is empty if that is not a valid name.
func (a *application) namespace() string {
	if name := yamlnode.Text(a.Spec("destination", "namespace")); len(validation.IsDNS1123Label(name)) == 0 {
		return name
	}
	return ""
}

// needsNamespace reports whether each object must name its own. Some write * for that.
func (a *application) needsNamespace() bool {
	name := yamlnode.Text(a.Spec("destination", "namespace"))
	return (name == "" || name == "*") && a.Unit.Missing != unit.TheBuild
}

func (a *application) checkNamespace() []finding.Finding {
	given := a.Spec("destination", "namespace")
	name := yamlnode.Text(given)
	if name == a.namespace() || name == "*" || a.IsUnfilled(name) || strings.HasPrefix(name, "$(") {
		return nil
	}
	f := a.Invalid(given, "the destination %q is not the name of a namespace", name)
	return []finding.Finding{f.WithHelp("write up to 63 lower-case letters, digits and hyphens")}
}

// overrides tells which objects a later source defines again. Argo CD applies only the last, which is how
// users replace an object of a chart. The parts are what each source has made, and the result is nil for just one.
func overrides(parts []unit.Built, namespace string) []func(*manifest.Object) bool {
	// The objects of a failed build do not have their final names.
	parts = slices.DeleteFunc(slices.Clone(parts), func(part unit.Built) bool { return len(part.Sources) == 0 || part.Missing == unit.TheBuild })
	if len(parts) < 2 {
		return nil
	}
	type identity struct {
		kind            schema.GroupKind
		namespace, name string
	}
	identityOf := func(o *manifest.Object) identity {
		return identity{o.GroupKind(), cmp.Or(o.Namespace(), namespace), o.Name()}
	}
	partOf, lastPartWith := map[*yamltext.Source]int{}, map[identity]int{}
	for i, part := range parts {
		for _, source := range part.Sources {
			partOf[source] = i
		}
		for _, o := range part.Objects() {
			lastPartWith[identityOf(o)] = i
		}
	}
	return []func(*manifest.Object) bool{func(o *manifest.Object) bool {
		own, isKnown := partOf[o.Tree.Document.Source]
		return isKnown && o.Name() != "" && own < lastPartWith[identityOf(o)]
	}}
}

// isSet tells a value from the zero of its type, which Argo CD takes for an absent one.
func isSet(n *yaml.Node) bool {
	switch {
	case yamlnode.IsMapping(n):
		for _, value := range yamlnode.Entries(n) {
			if isSet(value) {
				return true
			}
		}
		return false
	case yamlnode.IsEmpty(n):
		return false
	case n.Tag == yamlnode.BoolTag:
		return yamlnode.IsTrue(n)
	}
	return yamlnode.IsList(n) || n.Value != ""
}
