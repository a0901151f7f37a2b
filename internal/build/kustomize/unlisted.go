package kustomize

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Unlisted finds the manifests and patches in or below a kustomization's folder that no unit is built from.
// It returns them as a build with a warning for each, and the sources to remove from the units of plain files.
func Unlisted(input *load.Input, units []*unit.Unit) (leftovers unit.Built, moved map[*yamltext.Source]bool) {
	p := projectOf(input)
	if len(p.byFolder) == 0 {
		return leftovers, nil
	}
	uses := usesOf(input, units)
	moved = map[*yamltext.Source]bool{}
	for _, f := range input.Listed {
		if !f.Walked || f.Unwanted || p.files[f.Real] != nil || uses.deployed[f.Real] {
			continue
		}
		owner := p.ownerOf(f.Real, uses)
		if owner == nil {
			continue
		}
		source := uses.plain[f.Real]
		first := firstEntry(input, f, source)
		if first == nil {
			continue
		}
		// A kustomization with a fault may be meant to list the file, and one fault gets one finding.
		isFaultless := owner.err == nil && len(owner.missing)+len(owner.faults()) == 0
		if isFaultless && !p.isInComment(f.Real) && !isSample(f, first) {
			const message = "%s does not list this file, and nothing else does"
			const help = "list it or delete it; if it is applied in another way, name it in a comment there"
			unlisted := first.Finding(finding.UnlistedFile, first.Get("kind"), message, owner.path)
			leftovers.Findings = append(leftovers.Findings, unlisted.WithField("").WithHelp(help))
		}
		if source != nil && !uses.isBootstrap[source] {
			moved[source] = true
			if !patchDirective().Match(source.Text) && !needsTarget(first) {
				leftovers.Sources = append(leftovers.Sources, source)
			}
		}
	}
	leftovers.Findings = append(leftovers.Findings, p.unlistedOverlays(units, uses.deployed)...)
	return leftovers, moved
}

var (
	// sampleName matches the names of sample files, and of the roles that kubebuilder leaves for administrators.
	sampleName = lazy.Regexp(`(?i)\.(example|sample|template|tmpl|tpl|dist)\.|[_-](example|sample)\.|` +
		`_(admin|editor|viewer)_role\.`)
	// sampleValue matches a value that is yet to be filled in, such as DB_PASSWORD, <token> or changeme.
	sampleValue = lazy.Regexp(`^([A-Z]+(_[A-Z]+)+|<.*>|(?i:(change|replace)[_ -]?me))?$`)
)

// isSample reports whether a file is meant to be copied or filled in by hand, such as a Secret of placeholders.
func isSample(f load.File, first *manifest.Object) bool {
	if sampleName().MatchString(filepath.Base(f.Path)) {
		return true
	}
	var values []string
	for _, field := range []string{"data", "stringData"} {
		values = slices.AppendSeq(values, maps.Values(yamlnode.Strings(first.Get(field))))
	}
	isFilledIn := func(value string) bool { return !sampleValue().MatchString(value) }
	return first.Is("", "Secret") && len(values) > 0 && !slices.ContainsFunc(values, isFilledIn)
}

// patchDirective matches the keys that only a strategic merge patch has, and no schema allows.
var patchDirective = lazy.Regexp(`\$(patch|retainKeys|setElementOrder|deleteFromPrimitiveList)\b`)

// needsTarget reports whether a patch leaves it to a target to say which object it is for.
func needsTarget(patch *manifest.Object) bool {
	return patch.Get("apiVersion") == nil || placeholder.IsUnusedName(yamlnode.TextAt(patch.Node, "metadata", "name"))
}

// uses records what the units have made of the files. All paths in it are real paths.
type uses struct {
	// deployed has the files and folders that controllers build from.
	deployed map[string]bool
	// built has the folders of the kustomizations and charts that are judged alone.
	built map[string]bool
	// plain has the sources of the plain files.
	plain map[string]*yamltext.Source
	// isBootstrap marks the plain files of the roots from which controllers deploy this repository.
	// Such files are applied by hand.
	isBootstrap map[*yamltext.Source]bool
}

func usesOf(input *load.Input, units []*unit.Unit) uses {
	all := uses{
		deployed:    unit.ReadsOf(units),
		built:       map[string]bool{},
		plain:       map[string]*yamltext.Source{},
		isBootstrap: map[*yamltext.Source]bool{},
	}
	isParent := map[*unit.Unit]bool{}
	for _, u := range units {
		isParent[u.Parent] = isParent[u.Parent] || len(u.Reads) > 0
		all.built[u.Folder] = true
	}
	for _, u := range units {
		if u.IsPlain() {
			for _, source := range u.Sources {
				all.plain[input.Files.RealPath(source.Name)] = source
				all.isBootstrap[source] = isParent[u]
			}
		}
	}
	return all
}

// sampleFolders matches the names of folders whose manifests are meant to be applied one by one.
var sampleFolders = lazy.Regexp(`(?i)^(\..+|docs?|examples?|samples?|tests?|testdata|e2e|hack)$`)

// ownerOf returns the nearest kustomization in or above a file's folder.
// It returns nil if a chart or a folder of samples lies between.
func (p *project) ownerOf(real string, uses uses) *layer {
	for folder := filepath.Dir(real); ; folder = filepath.Dir(folder) {
		if l := p.byFolder[folder]; l != nil {
			return l
		}
		isTop := folder == p.input.Root() || folder == filepath.Dir(folder)
		if isTop || uses.built[folder] || sampleFolders().MatchString(filepath.Base(folder)) {
			return nil
		}
	}
}

// firstEntry returns a plain file's first object, or a file's first JSON 6902 patch. For any other file it returns nil.
func firstEntry(input *load.Input, f load.File, plain *yamltext.Source) *manifest.Object {
	if plain != nil {
		for _, document := range plain.Documents() {
			parsed := manifest.Parse(document)
			if len(parsed.Objects) > 0 && !parsed.Objects[0].ConfiguresTool() {
				return parsed.Objects[0]
			}
			if yamlnode.Get(parsed.Root, "kind") != nil && yamlnode.Get(parsed.Root, "apiVersion") == nil {
				return manifest.WholeTree(parsed.Tree) // a patch with a target needs no apiVersion
			}
		}
		return nil
	}
	data, err := input.Files.Read(f.Path)
	if err != nil || !operationKey().Match(data) {
		return nil
	}
	for _, d := range projectOf(input).readFile(f.Path).documents {
		if manifest.IsJSONPatch(d.parsed().Root) {
			return manifest.WholeTree(d.parsed().Tree)
		}
	}
	return nil
}

var operationKey = lazy.Regexp(`op["']?\s*:`)
