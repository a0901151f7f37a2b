package flux

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// buildScanned builds a folder without a kustomization. Flux generates one that lists the manifests below the folder.
func buildScanned(o gitops.Object, at sourcePath, request kustomize.Request) (_ unit.Built, err error) {
	if request.Resources, err = manifestsBelow(at); err != nil {
		return unit.Built{}, err
	}
	if request.Resources == nil && yamlnode.Get(request.Added, "namespace") == nil {
		// Flux does this so that the kustomization is not empty, and the objects of components then get it too.
		yamlnode.Set(request.Added, "namespace", yamlnode.NewString("_placeholder"))
	}
	built, err := kustomize.Build(at.input, request)
	var links []finding.Finding
	for _, link := range omittedLinksBelow(at, ".") {
		const message = "%s is a symbolic link, so Flux deploys nothing of it"
		f := o.FindingAt(finding.NotAsWritten, cmp.Or(o.Spec("path"), o.Get("spec")), message, link)
		links = append(links, f.WithHelp("list its target in a kustomization"))
	}
	return unit.Merge(built, unit.Built{Findings: links}), err
}

// manifestsBelow lists the resources that Flux takes from a folder without a kustomization: each YAML file below it.
// A subfolder with a kustomization is listed in place of all the files within it.
func manifestsBelow(at sourcePath) (entries []string, err error) {
	from := at.input.Files
	// The walk needs each .gitignore, which the source leaves out.
	listed, err := load.List(at.input.Context, at.input.Unfiltered().Files, []string{at.path}, at.input.Options)
	if err != nil {
		return nil, err
	}
	if err := listed.CheckComplete(); err != nil {
		return nil, err
	}
	for _, f := range listed.Unclaimed {
		entry, _ := filepath.Rel(at.path, f.Path) // the walk started there
		isManifest := isYAML(entry)
		for folder := filepath.Dir(entry); folder != "."; folder = filepath.Dir(folder) {
			if load.KustomizationIn(from, filepath.Join(at.path, folder)) != "" {
				entry = folder
				isManifest = true
			}
		}
		if isManifest && files.OmissionOf(from, f.Path) == nil {
			entries = append(entries, "./"+filepath.ToSlash(entry))
		}
	}
	return slices.Compact(entries), nil
}

// omittedLinksBelow lists the links to folders and YAML files that manifestsBelow would take, if the source had them.
func omittedLinksBelow(at sourcePath, below string) (links []string) {
	whole := at.input.Unfiltered().Files
	entries, _ := whole.List(filepath.Join(at.path, below)) // manifestsBelow reports a folder that cannot be read
	for _, entry := range entries {
		child := filepath.Join(below, entry.Name())
		path := filepath.Join(at.path, child)
		omission := files.OmissionOf(at.input.Files, path)
		isSubfolder := omission == nil && entry.IsDir() && entry.Name() != ".git"
		switch {
		case isSubfolder && load.KustomizationIn(at.input.Files, path) == "":
			links = append(links, omittedLinksBelow(at, child)...)
		case omission != nil && omission.IsLink && (isYAML(child) || files.IsFolder(whole, path)):
			links = append(links, filepath.ToSlash(child))
		}
	}
	return links
}

func isYAML(path string) bool { return slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(path)) }
