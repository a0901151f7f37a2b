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
		return p.isNamed(l)
	}
	return p.input.OwnOutput || l.templateSign().IsManifest() && !p.isScaffold(l)
}

// isNamed reports whether the user named the kustomization or its folder.
func (p *project) isNamed(l *layer) bool { return p.input.IsNamed(l.folder) || p.input.IsNamed(l.real) }

// isScaffold reports whether a kustomization is one of a set of templates, which a tool fills in and copies elsewhere.
// That is assumed if it is in a folder such as templates/ that really holds templates, and cannot be built there.
func (p *project) isScaffold(l *layer) bool {
	if p.isNamed(l) || !templated.IsTemplatePath(p.input.NameOf(l.folder)+"/") {
		return false
	}
	hasTemplate := slices.ContainsFunc(p.input.Ancestors(l.folder), func(folder string) bool {
		return templated.IsTemplatePath(p.input.NameOf(folder)+"/") && p.withTemplates()[folder]
	})
	return hasTemplate && slices.ContainsFunc(l.all(), func(part *layer) bool {
		return part.err != nil || len(part.missing) > 0 || slices.ContainsFunc(part.parsedFiles(), (*file).isTemplate)
	})
}

// foldersWithTemplates returns the folders above each template that is kept in a folder such as templates/.
func (p *project) foldersWithTemplates() map[string]bool {
	folders := map[string]bool{}
	for _, listed := range p.input.Listed {
		if !listed.Walked || listed.Unwanted || !templated.IsTemplatePath(p.input.NameOf(listed.Path)) {
			continue
		}
		f := &file{content: func() content { return p.readFile(listed.Path) }}
		if f.isTemplate() {
			for _, folder := range p.input.Ancestors(filepath.Dir(listed.Path)) {
				folders[folder] = true
			}
		}
	}
	return folders
}

func (f *file) isTemplate() bool { return f.templateSign() == templated.Template }

// templateSign returns the strongest sign that the file is a template.
// Valid YAML does not count, since kustomize takes it as it is.
func (f *file) templateSign() (sign templated.Sign) {
	for _, tree := range f.trees() {
		if tree.Templated || tree.IsBroken() {
			sign = max(sign, templated.SignOf(tree))
		}
	}
	return sign
}

func (p *project) isPreprocessed() bool { return p.request != nil && p.request.Preprocessed }

// mayBePreprocessed reports whether a program may supply a missing entry before the build. That is so if the entry
// has a variable, or if a file such as NAME.enc.yaml or NAME.yaml.j2 lies where it points.
func (l *layer) mayBePreprocessed(entry string) bool {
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
