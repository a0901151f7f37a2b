package argocd

import (
	"cmp"
	"errors"
	"maps"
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
	"github.com/slipway-krm/slipway/internal/text/yamltext"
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
	lead := gitops.Lead{Build: a.build, Folders: foldersOf(cluster, o.Get("spec"))}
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

func (a *application) build() ([]*unit.Unit, error) {
	u := &unit.Unit{Maps: map[*yamltext.Source]unit.SourceMap{}, Apply: unit.Applying{Mode: a.applyMode()}}
	if len(a.specs) == 0 {
		u.Missing, u.Findings = unit.TheBuild, []finding.Finding{a.lacks(a.Get("spec"), "the Application has no source").Finding}
	}
	var parts []*unit.Unit
	for _, spec := range a.specs {
		s := &source{application: a, spec: spec}
		part, err := s.build()
		if refusal, isOutside := errors.AsType[*files.OutsideError](err); isOutside {
			err = fault{unit.NotInSource(refusal.Path, refusal).In(a.placeOf(spec)).About(a.Subject())}
		}
		if why, isFault := findingOf(err); isFault {
			part = gitops.Unbuilt(why)[0]
		} else if err != nil {
			return nil, err
		}
		a.add(u, part)
		parts = append(parts, part)
		u.Reads, u.Wants = append(u.Reads, s.reads...), append(u.Wants, s.wants...)
		u.Findings = append(u.Findings, s.findings...)
	}
	a.setNamespace(u)
	u.IsOverridden = overrides(parts, u.Namespace)
	return []*unit.Unit{u}, nil
}

// add gives a unit what one source has made.
func (a *application) add(u, part *unit.Unit) {
	u.Sources, u.Definitions = append(u.Sources, part.Sources...), append(u.Definitions, part.Definitions...)
	u.Reads, u.Wants, u.Findings = append(u.Reads, part.Reads...), append(u.Wants, part.Wants...), append(u.Findings, part.Findings...)
	u.Placeholders = u.Placeholders || part.Placeholders || a.Unit.Placeholders
	u.CopiedSecrets = append(u.CopiedSecrets, part.CopiedSecrets...)
	u.CopySearches, u.InputSearches = append(u.CopySearches, part.CopySearches...), append(u.InputSearches, part.InputSearches...)
	maps.Copy(u.Maps, part.Maps)
	missing := part.Missing
	if missing == unit.TheBuild && len(part.Sources) == 0 && len(a.specs) > 1 {
		missing = unit.SomeObjects // those of the other sources are as they would be applied
	}
	u.Missing = max(u.Missing, missing)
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

func (a *application) setNamespace(u *unit.Unit) {
	given := a.Spec("destination", "namespace")
	name := yamlnode.Text(given)
	u.Namespace = a.namespace()
	switch {
	case name == "" || name == "*": // some write * where each object names its own
		u.Apply.NeedsNamespace = a.Unit.Missing != unit.TheBuild
	case u.Namespace == "" && !a.IsUnfilled(name) && !strings.HasPrefix(name, "$("):
		f := a.invalid(given, "the destination %q is not the name of a namespace", name)
		u.Findings = append(u.Findings, f.WithHelp("write up to 63 lower-case letters, digits and hyphens"))
	}
}
