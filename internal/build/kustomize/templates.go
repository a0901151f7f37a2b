package kustomize

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/build/templated"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
)

// mayBeRoot is false for a component that the user did not name, and for a template. But a template
// among what is to be printed is an error, since the output would lack its objects.
func (p *project) mayBeRoot(l *layer) bool {
	if l.Kind == types.ComponentKind {
		return p.input.IsNamed(l.folder) || p.input.IsNamed(l.real)
	}
	return p.input.OwnOutput || l.templateSign().IsOfManifest() && !p.isScaffold(l)
}

// isScaffold reports whether a kustomization is one of a set of templates, which a tool fills in and copies to another folder.
// It is, if it lies in a folder for templates that has some, and cannot be built where it is.
func (p *project) isScaffold(l *layer) bool {
	if p.input.IsNamed(l.folder) || p.input.IsNamed(l.real) || !templated.IsAmongTemplates(p.input.NameOf(l.folder)+"/") {
		return false
	}
	hasTemplate := slices.ContainsFunc(p.input.WayUp(l.folder), func(folder string) bool {
		return templated.IsAmongTemplates(p.input.NameOf(folder)+"/") && p.withTemplates()[folder]
	})
	return hasTemplate && slices.ContainsFunc(l.all(), func(part *layer) bool {
		return part.err != nil || len(part.missing) > 0 || slices.ContainsFunc(part.parsedFiles(), (*file).isTemplate)
	})
}

// foldersWithTemplates has each folder for templates that has one in or below it.
func (p *project) foldersWithTemplates() map[string]bool {
	folders := map[string]bool{}
	for _, listed := range p.input.Listed {
		if !listed.Walked || listed.Unwanted || !templated.IsAmongTemplates(p.input.NameOf(listed.Path)) {
			continue
		}
		if f := (&file{content: func() content { return p.readFile(listed.Path) }}); f.isTemplate() {
			for _, folder := range p.input.WayUp(filepath.Dir(listed.Path)) {
				folders[folder] = true
			}
		}
	}
	return folders
}

func (f *file) isTemplate() bool { return f.templateSign() == templated.Template }

// templateSign ignores a file that can be read, since kustomize takes that as it is.
func (f *file) templateSign() (sign templated.Sign) {
	for _, tree := range f.trees() {
		if tree.Templated || tree.IsBroken() {
			sign = max(sign, templated.SignOf(tree))
		}
	}
	return sign
}

func (p *project) isPreprocessed() bool { return p.request != nil && p.request.Preprocessed }

// mayBeMadeFirst reports whether a missing entry has a variable, or names what may be made of a file such as NAME.enc.yaml or NAME.yaml.j2.
func (l *layer) mayBeMadeFirst(entry string) bool {
	if placeholder.In(entry, placeholder.Any) || placeholder.IsMarker(entry) {
		return true
	}
	folder, name := filepath.Split(l.pathOf(entry))
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	siblings, _ := l.from.List(filepath.Clean(folder)) // an absent folder has none
	return slices.ContainsFunc(siblings, func(sibling fs.DirEntry) bool {
		rest, hasStem := strings.CutPrefix(sibling.Name(), stem+".")
		return hasStem && (strings.Contains(rest, ".") || !manifest.HasExtension(sibling.Name()))
	})
}
