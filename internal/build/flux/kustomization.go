package flux

import (
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

func followKustomization(cluster *gitops.Cluster, o gitops.Object) gitops.UnitSpec {
	source, unavailable := filesOf(cluster, resolve(cluster, o, o.Spec("sourceRef")))
	if source == nil {
		unavailable.Destination = destinationOf(o)
		return unavailable
	}
	variables := variablesOf(cluster, o)
	return gitops.UnitSpec{
		Folders:     source.folders(yamlnode.Text(o.Spec("path"))),
		Awaits:      append(source.awaited(), variables.awaited()...),
		Destination: destinationOf(o),
		Apply: unit.ApplyOptions{
			Mode:           unit.ServerSide,
			Recreates:      yamlnode.IsTrue(o.Spec("force")),
			NeedsNamespace: true,
		},
		FileFields: func() []unit.FileField { return fileFieldsOfKustomization(source, o) },
		Build: func() (unit.Built, error) {
			built, err := source.buildAt(o, o.Spec("path"), "path", func(at sourcePath) (unit.Built, error) {
				return buildKustomization(cluster, o, variables, at)
			})
			return unit.Merge(built, unit.FromDefiner(variables.definer(built.Reads, built.MayRead))), err
		},
	}
}

// buildKustomization takes kustomize-controller's steps: it builds the path, substitutes variables and adds metadata.
func buildKustomization(cluster *gitops.Cluster, o gitops.Object, vars *variables, at sourcePath) (unit.Built, error) {
	built, err := buildPath(o, at)
	if err != nil || built.Missing == unit.TheBuild {
		return built, err
	}
	built = withCommonMetadata(o, vars.substitute(at.input.Files, built))
	review := unit.Review{Findings: func() []finding.Finding { return checkRenamedNamespace(cluster, o, built) }}
	checks := unit.Built{Findings: checkDecryption(cluster, o, built), Reviews: []unit.Review{review}}
	return unit.Merge(built, checks), nil
}

// buildPath runs kustomize on a Kustomization's path, with the settings that Flux adds to the kustomization there.
func buildPath(o gitops.Object, at sourcePath) (unit.Built, error) {
	if !files.IsFolder(at.input.Files, at.path) {
		path := o.Spec("path")
		return unit.Failed(o.Invalid(path, "the path %q is a file, and must be a folder", yamlnode.Text(path))), nil
	}
	at.input = at.input.Unfocused() // any folder may have the variables or the values of other units
	request := kustomize.Request{
		Folder:         at.path,
		Boundary:       at.top,
		IsLenient:      true,
		WithoutHelm:    true,
		WithoutPlugins: true,
		Added:          addedSettings(o),
	}
	for _, component := range yamlnode.Items(o.Spec("components")) {
		if remoteOrAbsolute().MatchString(yamlnode.Text(component)) {
			f := o.Invalid(component, "Flux takes a component here only by a relative path")
			return unit.Failed(f.WithHelp("list any other in the kustomization at the path")), nil
		}
	}
	if components := gitops.Components(o.Get("spec"), at.input.Files, at.path); !yamlnode.IsEmpty(components) {
		yamlnode.Set(request.Added, "components", components)
		locateSpec := func(*yaml.Node) finding.Location { return o.LocationOf(o.Get("spec")) }
		o.Origins = map[*yaml.Node]gitops.Locator{components: locateSpec}
	}
	request.Locate = o.Locator(cmp.Or(o.Spec("path"), o.Get("spec")))
	if load.KustomizationIn(at.input.Files, at.path) != "" {
		return kustomize.Build(at.input, request)
	}
	return buildScanned(o, at, request)
}

// addedSettings returns the fields of a Kustomization that Flux copies into the kustomization file, under their names
// in that file.
func addedSettings(o gitops.Object) *yaml.Node {
	added := yamlnode.NewMapping()
	setUnlessEmpty(added, "namespace", o.Spec("targetNamespace"))
	for _, key := range []string{"namePrefix", "nameSuffix", "patches", "images", "buildMetadata"} {
		setUnlessEmpty(added, key, o.Spec(key))
	}
	return added
}

// remoteOrAbsolute matches what IsLocalRelativePath of fluxcd/pkg refuses.
var remoteOrAbsolute = lazy.Regexp(`(?i)^(git::|gh:|ssh://|https?://|git@|github\.com[:/]|(file://)?/)`)
