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

func followKustomization(cluster *gitops.Cluster, o gitops.Object) gitops.Lead {
	source, deadEnd := contentsOf(cluster, resolve(cluster, o, o.Spec("sourceRef")))
	if source == nil {
		deadEnd.Destination = destinationOf(o)
		return deadEnd
	}
	variables := variablesOf(cluster, o)
	return gitops.Lead{
		Folders:     source.folders(yamlnode.Text(o.Spec("path"))),
		Awaits:      append(source.awaited(), variables.awaited()...),
		Destination: destinationOf(o),
		Apply:       unit.Applying{Mode: unit.ServerSide, Recreates: yamlnode.IsTrue(o.Spec("force")), NeedsNamespace: true},
		Paths:       func() []unit.FileField { return pathsOfKustomization(source, o) },
		Build: func() (unit.Built, error) {
			built, err := source.within(o, o.Spec("path"), "path", func(at opened) (unit.Built, error) {
				built, err := buildPath(o, at)
				if err != nil || built.Missing == unit.TheBuild {
					return built, err
				}
				built = withCommonMetadata(o, variables.substitute(at.input.Files, built))
				renamed := func() []finding.Finding { return checkRenamedNamespace(cluster, o, built) }
				reviews := []unit.Review{{Findings: renamed}}
				return unit.Merge(built, unit.Built{Findings: checkDecryption(cluster, o, built), Reviews: reviews}), nil
			})
			return unit.Merge(built, unit.Defining(variables.definer(built.Reads, built.MayRead))), err
		},
	}
}

func buildPath(o gitops.Object, at opened) (unit.Built, error) {
	if !files.IsFolder(at.input.Files, at.path) {
		return unit.Failed(o.Invalid(o.Spec("path"), "the path %q is a file, and must be a folder", yamlnode.Text(o.Spec("path")))), nil
	}
	at.input = at.input.Unfocused() // any folder may have the variables or the values of other units
	request := kustomize.Request{
		Folder:         at.path,
		Boundary:       at.top,
		IsLoose:        true,
		WithoutHelm:    true,
		WithoutPlugins: true,
		Added: pick(o.Get("spec"), "namespace", "targetNamespace", "namePrefix", "namePrefix", "nameSuffix", "nameSuffix",
			"patches", "patches", "images", "images", "buildMetadata", "buildMetadata"),
	}
	for _, component := range yamlnode.Items(o.Spec("components")) {
		if remoteOrAbsolute().MatchString(yamlnode.Text(component)) {
			f := o.Invalid(component, "Flux takes a component here only by a relative path")
			return unit.Failed(f.WithHelp("list any other in the kustomization at the path")), nil
		}
	}
	if components := gitops.Components(o.Get("spec"), at.input.Files, at.path); !yamlnode.IsEmpty(components) {
		yamlnode.Set(request.Added, "components", components)
		o.Origins = map[*yaml.Node]gitops.Locator{components: func(*yaml.Node) finding.Location { return o.LocationOf(o.Get("spec")) }}
	}
	request.Locate = o.Locator(cmp.Or(o.Spec("path"), o.Get("spec")))
	if load.KustomizationIn(at.input.Files, at.path) != "" {
		return kustomize.Build(at.input, request)
	}
	return buildScanned(o, at, request)
}

// remoteOrAbsolute matches what IsLocalRelativePath of fluxcd/pkg refuses.
var remoteOrAbsolute = lazy.Regexp(`(?i)^(git::|gh:|ssh://|https?://|git@|github\.com[:/]|(file://)?/)`)
