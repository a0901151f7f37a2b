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
	fill.NodeBuilder
	cluster *gitops.Cluster
	// specs are the Application's sources, as they are written.
	specs []*yaml.Node
	// unknown is the first string in the sources that has an unknown parameter of a cluster. It may be nil.
	unknown *yaml.Node
}

func followApplication(cluster *gitops.Cluster, o gitops.Object) gitops.UnitSpec {
	a := &application{
		NodeBuilder: fill.NewNodeBuilder(cluster, o),
		cluster:     cluster,
		specs:       deployer.ArgoSources(o.Get("spec")),
	}
	a.unknown = firstUnknown(yamlnode.NewList(a.specs...))
	spec := gitops.UnitSpec{
		Folders:    foldersOf(cluster, o.Get("spec")),
		Namespace:  a.namespace(),
		Apply:      unit.ApplyOptions{Mode: a.applyMode(), NeedsNamespace: a.needsNamespace(), ByArgoCD: true},
		Build:      a.build,
		FileFields: a.fileFields,
	}
	if destination := deployer.ArgoDestinationOf(o.Get("spec")); !destination.IsLocal() {
		spec.Destination = cache.WithoutCredentials(cmp.Or(destination.Name, destination.Server))
		if parts := unknownPattern().FindStringSubmatch(spec.Destination); parts != nil {
			spec.Destination = parts[1]
		}
	}
	spec.BuildLast = slices.ContainsFunc(a.specs, a.isChart)
	return spec
}

func (a *application) build() (unit.Built, error) {
	var parts []unit.Built
	if len(a.specs) == 0 {
		parts = append(parts, unit.Failed(a.missingField(a.Get("spec"), "the Application has no source")))
	}
	for _, spec := range a.specs {
		part, err := a.buildSource(spec)
		if err != nil {
			return unit.Built{}, err
		}
		parts = append(parts, part)
	}
	whole := unit.Built{
		Findings:        slices.Concat(a.checkNamespace(), a.checkRefs()),
		Dropped:         overrides(parts, a.namespace()),
		HasPlaceholders: a.passesPlaceholders(),
	}
	if a.unknown != nil {
		n := cmp.Or(blockingUnknown(a.specs...), a.unknown)
		f := dependsOnCluster(a.Object, a.LocationOf(n), n.Value, a.owner().Name())
		whole.Findings = append(whole.Findings, f)
	}
	return a.withSyncCheck(withoutUnappliedHooks(unit.Merge(append(parts, whole)...))), nil
}

// owner returns the ApplicationSet that has generated the Application, or else the Application itself.
func (a *application) owner() *manifest.Object {
	if by := a.Unit.Deployer; by != nil && by.GroupKind() == deployer.ApplicationSet {
		return by
	}
	return a.Object.Object
}

// passesPlaceholders reports whether a ${VAR} in the deployed objects may be a placeholder.
// A placeholder that is only in the Application's destination does not reach them.
func (a *application) passesPlaceholders() bool {
	if a.owner() == a.Object.Object {
		return a.Unit.HasPlaceholders
	}
	return a.Unit.Parent.HasPlaceholders || a.unknown != nil
}

func (a *application) buildSource(spec *yaml.Node) (unit.Built, error) {
	s := &source{application: a, spec: spec}
	if blockingUnknown(spec) != nil {
		return a.withOtherSources(unit.Failed()), nil
	}
	built, err := s.build()
	if refusal, isOutside := errors.AsType[*files.OutsideError](err); isOutside {
		err = unit.NotInSource(refusal.Path, refusal).In(a.LocationOf(spec)).About(a.Subject())
	}
	if why, isFault := errors.AsType[finding.Finding](err); isFault {
		built = unit.Failed(why)
		err = nil
	}
	if err != nil {
		return unit.Built{}, err
	}
	built = unit.Merge(built, s.extra)
	empty, err := s.checkNotEmpty(built)
	built.Findings = append(built.Findings, empty...)
	if a.unknown != nil { // the Application has one finding for all of these
		built.Findings = slices.DeleteFunc(built.Findings, isDueToUnknown)
	}
	return a.withOtherSources(s.relocate(built)), err
}

// withOtherSources keeps one failed source of several from making the whole unit count as failed.
func (a *application) withOtherSources(built unit.Built) unit.Built {
	if built.Missing == unit.TheBuild && len(built.Sources) == 0 && len(a.specs) > 1 {
		built.Missing = unit.SomeObjects
	}
	return built
}

// missingField makes the finding for a required field that is missing.
// It is only unchecked if an overlay that failed to build, or a chart's values, might supply the field.
func (a *application) missingField(at *yaml.Node, message string) finding.Finding {
	switch {
	case a.Unit.Missing == unit.TheBuild:
		return a.Unchecked(at, "%s before its overlay is applied, so it was not followed", message)
	case a.Unit.DependsOnMissingValues():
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

// namespace returns the destination's namespace, or "" if that is not a valid name.
func (a *application) namespace() string {
	if name := yamlnode.Text(a.Spec("destination", "namespace")); len(validation.IsDNS1123Label(name)) == 0 {
		return name
	}
	return ""
}

// needsNamespace reports whether each object must name its own namespace. Some users write * to mean that.
func (a *application) needsNamespace() bool {
	name := yamlnode.Text(a.Spec("destination", "namespace"))
	return (name == "" || name == "*") && a.Unit.Missing != unit.TheBuild
}

func (a *application) checkNamespace() []finding.Finding {
	given := a.Spec("destination", "namespace")
	name := yamlnode.Text(given)
	if name == a.namespace() || name == "*" || a.HasPlaceholder(name) || strings.HasPrefix(name, "$(") {
		return nil
	}
	f := a.Invalid(given, "the destination %q is not the name of a namespace", name)
	return []finding.Finding{f.WithHelp(gitops.HelpNamespaceName)}
}

// overrides returns a test for the objects that a later source defines again. Argo CD applies only the last, which is
// how users replace an object of a chart. The parts are the sources' builds. With only one of them, the result is nil.
func overrides(parts []unit.Built, namespace string) []func(*manifest.Object) bool {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part unit.Built) bool {
		// The objects of a failed build do not have their final names.
		return len(part.Sources) == 0 || part.Missing == unit.TheBuild
	})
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
	partOf := map[*yamltext.Source]int{}
	lastPartWith := map[identity]int{}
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

// isSet reports whether a value differs from the zero value of its type, which Argo CD treats as absent.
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
