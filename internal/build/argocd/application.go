package argocd

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// application builds the unit of an Application.
type application struct {
	origins
	cluster *gitops.Cluster
	// specs are its sources as they were typed.
	specs []*yaml.Node
}

func followApplication(cluster *gitops.Cluster, o gitops.Object) gitops.Lead {
	a := &application{origins: newOrigins(o), cluster: cluster, specs: deployer.ArgoSources(o.Get("spec"))}
	lead := gitops.Lead{
		Folders:   foldersOf(cluster, o.Get("spec")),
		Namespace: a.namespace(),
		Apply:     unit.Applying{Mode: a.applyMode(), NeedsNamespace: a.needsNamespace()},
		Build:     a.build,
	}
	if destination := deployer.ArgoDestinationOf(o.Get("spec")); !destination.IsLocal() {
		lead.Destination = cmp.Or(destination.Name, destination.Server)
	}
	lead.Last = slices.ContainsFunc(a.specs, func(spec *yaml.Node) bool { return yamlnode.TextAt(spec, "chart") != "" }) ||
		slices.ContainsFunc(lead.Folders, a.hasChart)
	return lead
}

// foldersOf lists the folders of this repository that an Application's spec names.
func foldersOf(cluster *gitops.Cluster, spec *yaml.Node) (folders []string) {
	for _, source := range deployer.ArgoSources(spec) {
		path := yamlnode.TextAt(source, "path")
		if path == "" || !cluster.Repository.Is(yamlnode.TextAt(source, "repoURL")) {
			continue
		}
		if folder := cluster.Repository.Path(path); folder != "" {
			folders = append(folders, folder)
		}
	}
	return folders
}

func (a *application) build() (unit.Built, error) {
	if len(a.specs) == 0 {
		return unit.Merge(unit.Failed(a.lacks(a.Get("spec"), "the Application has no source").Finding), a.checkNamespace()), nil
	}
	var parts []unit.Built
	for _, spec := range a.specs {
		part, err := a.buildSource(spec)
		if err != nil {
			return unit.Built{}, err
		}
		parts = append(parts, part)
	}
	whole := unit.Built{Overridden: overrides(parts, a.namespace()), Placeholders: a.Unit.Placeholders}
	return unit.Merge(append(parts, whole, a.checkNamespace())...), nil
}

func (a *application) buildSource(spec *yaml.Node) (unit.Built, error) {
	s := &source{application: a, spec: spec}
	built, err := s.build()
	if refusal, isOutside := errors.AsType[*files.OutsideError](err); isOutside {
		err = fault{unit.NotInSource(refusal.Path, refusal).In(a.placeOf(spec)).About(a.Subject())}
	}
	if why, isFault := findingOf(err); isFault {
		built, err = unit.Failed(why), nil
	}
	built = unit.Merge(built, s.noted)
	if built.Missing == unit.TheBuild && len(built.Sources) == 0 && len(a.specs) > 1 {
		built.Missing = unit.SomeObjects // those of the other sources are as they would be applied
	}
	return built, err
}

// lacks reports an absent field. Beneath an overlay that failed to build it is only unchecked, since the overlay might supply it.
func (a *application) lacks(at *yaml.Node, message string) fault {
	if a.Unit.Missing == unit.TheBuild {
		return a.unchecked(at, "%s before its overlay is applied, so it was not followed", message)
	}
	return a.invalid(at, "%s", message)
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

func (a *application) checkNamespace() unit.Built {
	given := a.Spec("destination", "namespace")
	name := yamlnode.Text(given)
	if name == a.namespace() || name == "*" || a.IsUnfilled(name) || strings.HasPrefix(name, "$(") {
		return unit.Built{}
	}
	f := a.invalid(given, "the destination %q is not the name of a namespace", name)
	return unit.Built{Findings: []finding.Finding{f.WithHelp("write up to 63 lower-case letters, digits and hyphens")}}
}
