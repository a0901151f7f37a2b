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

// Unlisted finds the manifests and patches in or below a kustomization's folder that no unit is built from, and warns of each.
// It also gives the plain files that are no longer to be judged with the others.
func Unlisted(input *load.Input, units []*unit.Unit) (aside unit.Built, moved map[*yamltext.Source]bool) {
	p := projectOf(input)
	if len(p.byFolder) == 0 {
		return aside, nil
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
		isSound := owner.err == nil && len(owner.missing)+len(owner.faults()) == 0
		if isSound && !p.isInComment(f.Real) && !isForm(f, first) {
			unlisted := first.Finding(finding.UnlistedFile, first.Get("kind"), "%s does not list this file, and nothing else does", owner.path)
			aside.Findings = append(aside.Findings, unlisted.WithField("").WithHelp("list it or delete it; if it is applied in another way, name it in a comment there"))
		}
		if source != nil && !uses.leadsFurther[source] {
			moved[source] = true
			if !patchDirective().Match(source.Text) && !needsTarget(first) {
				aside.Sources = append(aside.Sources, source)
			}
		}
	}
	aside.Findings = append(aside.Findings, p.unlistedOverlays(units, uses.deployed)...)
	return aside, moved
}

var (
	// formName also matches the roles that kubebuilder leaves for a cluster's administrators.
	formName  = lazy.Regexp(`(?i)\.(example|sample|template|tmpl|tpl|dist)\.|[_-](example|sample)\.|_(admin|editor|viewer)_role\.`)
	formValue = lazy.Regexp(`^([A-Z]+(_[A-Z]+)+|<.*>|(?i:(change|replace)[_ -]?me))?$`)
)

// isForm reports whether a file is one to copy or fill in by hand, such as a Secret with words in place of its values.
func isForm(f load.File, first *manifest.Object) bool {
	values := slices.Concat(slices.Collect(maps.Values(yamlnode.Strings(first.Get("data")))), slices.Collect(maps.Values(yamlnode.Strings(first.Get("stringData")))))
	isFilledIn := func(value string) bool { return !formValue().MatchString(value) }
	return formName().MatchString(filepath.Base(f.Path)) || first.Is("", "Secret") && len(values) > 0 && !slices.ContainsFunc(values, isFilledIn)
}

// patchDirective is what only a strategic merge patch has, and no schema allows.
var patchDirective = lazy.Regexp(`\$(patch|retainKeys|setElementOrder|deleteFromPrimitiveList)\b`)

// needsTarget reports whether a patch leaves it to a target to say which object it is for.
func needsTarget(patch *manifest.Object) bool {
	return patch.Get("apiVersion") == nil || placeholder.IsUnusedName(yamlnode.TextAt(patch.Node, "metadata", "name"))
}

// uses says what the units have made of the files. Its paths are real ones.
type uses struct {
	// deployed has what controllers build from, and built the folders of the kustomizations and charts that are judged alone.
	deployed, built map[string]bool
	plain           map[string]*yamltext.Source
	// leadsFurther has the plain files of the roots from which controllers deploy this repository. Those are applied by hand.
	leadsFurther map[*yamltext.Source]bool
}

func usesOf(input *load.Input, units []*unit.Unit) uses {
	all := uses{
		deployed:     unit.ReadsOf(units),
		built:        map[string]bool{},
		plain:        map[string]*yamltext.Source{},
		leadsFurther: map[*yamltext.Source]bool{},
	}
	isParent := map[*unit.Unit]bool{}
	for _, u := range units {
		isParent[u.Parent] = isParent[u.Parent] || len(u.Reads) > 0
		all.built[u.Folder] = true
	}
	for _, u := range units {
		if u.IsPlain() {
			for _, source := range u.Sources {
				all.plain[input.Files.RealPath(source.Name)], all.leadsFurther[source] = source, isParent[u]
			}
		}
	}
	return all
}

// sampleFolders hold manifests that are meant to be applied one by one.
var sampleFolders = lazy.Regexp(`(?i)^(\..+|docs?|examples?|samples?|tests?|testdata|e2e|hack)$`)

// ownerOf is the nearest kustomization in or above a file's folder. It is nil if a chart or a folder of samples lies between.
func (p *project) ownerOf(real string, uses uses) *layer {
	for folder := filepath.Dir(real); ; folder = filepath.Dir(folder) {
		if l := p.byFolder[folder]; l != nil {
			return l
		}
		if folder == p.input.Root() || folder == filepath.Dir(folder) || uses.built[folder] || sampleFolders().MatchString(filepath.Base(folder)) {
			return nil
		}
	}
}

// firstEntry is a plain file's first object, or the first operation of a JSON 6902 patch. Any other file has none.
func firstEntry(input *load.Input, f load.File, plain *yamltext.Source) *manifest.Object {
	if plain != nil {
		for _, document := range plain.Documents() {
			parsed := manifest.Parse(document)
			if len(parsed.Objects) > 0 && !parsed.Objects[0].ConfiguresTool() {
				return parsed.Objects[0]
			}
			if yamlnode.Get(parsed.Root, "kind") != nil && yamlnode.Get(parsed.Root, "apiVersion") == nil {
				return manifest.Data(parsed.Tree) // a patch with a target needs no apiVersion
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
			return manifest.Data(d.parsed().Tree)
		}
	}
	return nil
}

var operationKey = lazy.Regexp(`op["']?\s*:`)
