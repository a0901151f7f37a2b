package flux

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

func followKustomization(cluster *gitops.Cluster, o gitops.Object) gitops.Lead {
	source, deadEnd := treeOf(cluster, resolve(cluster, o, o.Spec("sourceRef")))
	if source == nil {
		return deadEnd
	}
	variables := variablesOf(cluster, o)
	return gitops.Lead{
		Folders: source.folders(yamlnode.Text(o.Spec("path"))),
		Awaits:  variables.awaited(),
		Apply:   unit.Applying{Mode: unit.ServerSide, Recreates: yamlnode.IsTrue(o.Spec("force")), NeedsNamespace: true},
		Build: func() (unit.Built, error) {
			built, err := source.within(o, o.Spec("path"), "path", func(at opened) (unit.Built, error) { return buildPath(o, at) })
			if err != nil || built.Missing == unit.TheBuild {
				return built, err
			}
			return withCommonMetadata(o, variables.substitute(built)), nil
		},
	}
}

func buildPath(o gitops.Object, at opened) (unit.Built, error) {
	if !files.IsFolder(at.input.Files, at.path) {
		return unit.Failed(o.Fault(finding.GitOpsInvalid, o.Spec("path"), "the path %q is a file, and must be a folder", yamlnode.Text(o.Spec("path")))), nil
	}
	at.input = at.input.Unfocused() // any folder may have the variables or the values of other units
	request := kustomize.Request{Folder: at.path, Boundary: at.top, WithoutHelm: true, Added: pick(o.Get("spec"),
		"namespace", "targetNamespace", "namePrefix", "namePrefix", "nameSuffix", "nameSuffix", "patches", "patches", "images", "images",
	)}
	components := slices.DeleteFunc(slices.Clone(yamlnode.Items(o.Spec("components"))), func(component *yaml.Node) bool {
		return yamlnode.IsTrue(o.Spec("ignoreMissingComponents")) && !files.Exists(at.input.Files, filepath.Join(at.path, yamlnode.Text(component)))
	})
	if len(components) > 0 {
		yamlnode.Set(request.Added, "components", yamlnode.NewList(components...))
	}
	request.Locate = locator(o, cmp.Or(o.Spec("path"), o.Get("spec")))
	if load.KustomizationIn(at.input.Files, at.path) == "" {
		var err error
		if request.Resources, err = manifestsBelow(at); err != nil {
			return unit.Built{}, err
		}
	}
	return kustomize.Build(at.input, request)
}

// locator leads from the settings that were handed to a build back to the object. A fault of the build as a whole stands on whole.
func locator(o gitops.Object, whole *yaml.Node) func([]yamlnode.Step) finding.Place {
	return func(steps []yamlnode.Step) finding.Place {
		if len(steps) == 0 {
			return o.PlaceOf(whole)
		}
		return o.Locate(steps)
	}
}

// ignoredByDefault has the YAML files that Flux leaves out of every source.
const ignoredByDefault = ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\ncloudbuild.yaml\n" +
	"codeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml\n"

// manifestsBelow lists what Flux takes from a folder without a kustomization: each YAML file
// below it, except that a folder with a kustomization stands for all within it.
func manifestsBelow(at opened) (entries []string, err error) {
	from := at.input.Files
	listed, err := load.List(at.input.Context, from, []string{at.path}, at.input.Options)
	if err != nil {
		return nil, err
	}
	ignored := newIgnorer(at)
	for _, f := range listed.Unclaimed {
		entry, _ := filepath.Rel(at.path, f.Path) // the walk started there
		isManifest := slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(entry))
		for folder := filepath.Dir(entry); folder != "."; folder = filepath.Dir(folder) {
			if load.KustomizationIn(from, filepath.Join(at.path, folder)) != "" {
				entry, isManifest = folder, true
			}
		}
		if isManifest && !ignored.covers(filepath.Join(from.RealPath(filepath.Dir(f.Path)), filepath.Base(f.Path))) {
			entries = append(entries, "./"+filepath.ToSlash(entry))
		}
	}
	return slices.Compact(entries), nil
}

// ignorer applies the .sourceignore files of a source, and the source's own patterns.
type ignorer struct {
	opened
	patterns gitignore.Matcher
	read     map[string]bool
}

func newIgnorer(at opened) *ignorer {
	i := &ignorer{opened: at, read: map[string]bool{}}
	i.patterns.AddPatterns([]byte(cmp.Or(at.ignored, ignoredByDefault)), "")
	return i
}

func (i *ignorer) covers(real string) bool {
	path, err := filepath.Rel(i.top, real)
	if err != nil || !filepath.IsLocal(path) {
		return false
	}
	i.readPatterns(filepath.Dir(path))
	return i.patterns.MatchPath(filepath.ToSlash(path), false)
}

func (i *ignorer) readPatterns(folder string) {
	if i.read[folder] {
		return
	}
	i.read[folder] = true
	i.readPatterns(filepath.Dir(folder))
	if patterns, err := i.input.Files.Read(filepath.Join(i.top, folder, ".sourceignore")); err == nil {
		i.patterns.AddPatterns(patterns, strings.TrimPrefix(filepath.ToSlash(filepath.Clean("/"+folder)), "/"))
	}
}
