package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// readEntries follows each entry of a decoded kustomization to its file, folder, repository or chart.
func (p *project) readEntries(l *layer) {
	for _, entry := range slices.Concat(l.Resources, l.Components) {
		named, included := p.resolve(l, entry)
		l.addResources(named)
		if included != nil {
			l.bases = append(l.bases, included)
			l.basesByEntry[entry] = included
			l.basesByEntry[cmp.Or(l.rewritten[entry], entry)] = included
		}
	}
	resolveFile := func(entry string) []*file { return p.resolveFileOrURL(l, entry) }
	l.settings = flatMap(l.settingEntries(), resolveFile)
	p.readPlugins(l)
	l.data = append(l.data, flatMap(l.dataEntries(), resolveFile)...)
	for _, args := range l.generatorArgs() {
		if entries := slices.Concat(args.FileSources, args.EnvSources); entries != nil {
			l.checkGenerator(entries[len(entries)-1], entries)
		}
	}
	l.collectPatches()
	p.readCharts(l)
}

func (l *layer) addResources(named []*file) {
	for _, f := range named {
		f.isResource = true
		l.resources = append(l.resources, f)
	}
}

func isInline(entry string) bool {
	return strings.Contains(entry, "\n") || strings.HasPrefix(entry, "{")
}

// resolve follows an entry that may be a repository, a folder or a file.
// It returns either the file or the folder's kustomization.
func (p *project) resolve(l *layer, entry string) (named []*file, included *layer) {
	if isURL(entry) {
		return p.resolveURL(l, entry)
	}
	if isAddress(entry) {
		if slices.Contains(l.Components, entry) || !files.IsFile(l.from, l.pathOf(entry)) {
			return nil, p.resolveRemote(l, parseRemote(entry))
		}
		l.rewritten[entry] = "./" + entry
	}
	path := load.KustomizationIn(l.from, l.pathOf(entry))
	if path != "" && entry != "" && !p.leavesRepository(l, entry) {
		if included := p.read(path); included != nil {
			l.includes = append(l.includes, included)
			return nil, included
		}
	}
	// Beyond the boundary, only the name tells a base from a file. Kustomize takes no base by an absolute path.
	mayBeBase := !isInline(entry) && !manifest.HasExtension(entry) && !filepath.IsAbs(entry)
	if mayBeBase && !p.leavesRepository(l, entry) && p.noteOutside(l, entry, true) {
		return nil, nil
	}
	return p.resolveFile(l, entry), nil
}

// resolveFile returns the one file that an entry names. If there is none, it records the reason on the layer.
func (p *project) resolveFile(l *layer, entry string) []*file {
	switch {
	case entry == "" || isInline(entry):
	case isURL(entry):
		l.requirements = append(l.requirements, requirement{l, entry, network})
	case p.leavesRepository(l, entry):
		leaving := finding.New(finding.KustomizeBuild, "%q leads out of the repository", entry)
		l.refused = append(l.refused, leaving.At(l.nodeLocationOf(entry)))
	case files.IsFile(l.from, l.pathOf(entry)):
		l.filesByEntry[entry] = p.fileAt(l.pathOf(entry))
		return []*file{l.filesByEntry[entry]}
	case p.noteOutside(l, entry, false):
	default:
		l.missing = append(l.missing, entry)
	}
	return nil
}

// noteOutside reports whether an entry leads beyond the boundary, and records a finding if so. It is an error where
// kustomize or the controller refuses the entry too. But kustomize takes a base from anywhere, so a base is unchecked.
func (p *project) noteOutside(l *layer, entry string, isBase bool) bool {
	refusal := files.Outside(l.from, l.pathOf(entry))
	if refusal == nil {
		return false
	}
	at := l.nodeLocationOf(entry)
	what := entryName(entry, at)
	var f finding.Finding
	switch {
	case p.request != nil:
		f = unit.NotInSource(what, refusal)
	case isBase && !refusal.InGit:
		f = unit.NotRead(what, refusal)
	default:
		help := "from outside its folder, kustomize takes only a base, and by a relative path; " + refusal.Help()
		f = finding.New(finding.KustomizeBuild, "%s %s", what, refusal.Reason()).WithHelp(help)
	}
	l.refused = append(l.refused, f.At(at))
	return true
}

// withoutKey returns the path of a generator's KEY=PATH, and any other entry as it is.
func withoutKey(entry string) string {
	key, path, hasKey := strings.Cut(entry, "=")
	if hasKey && (!strings.Contains(key, "/") || isURL(path) && !isURL(entry)) {
		return path
	}
	return entry
}

// settingEntries lists the entries that name patches, replacements and configurations.
func (l *layer) settingEntries() []string {
	entries := slices.Clone(l.Configurations)
	for _, patch := range l.PatchesStrategicMerge {
		entries = append(entries, string(patch))
	}
	for _, patch := range slices.Concat(l.Patches, l.PatchesJson6902) {
		entries = append(entries, patch.Path)
	}
	for _, replacement := range l.Replacements {
		entries = append(entries, replacement.Path)
	}
	return entries
}

// dataEntries lists the entries that name schemas and the files of generators.
func (l *layer) dataEntries() []string {
	entries := slices.Concat(l.Crds, []string{l.OpenAPI["path"]})
	for _, args := range l.generatorArgs() {
		for _, entry := range slices.Concat(args.FileSources, args.EnvSources) {
			entries = append(entries, withoutKey(entry))
		}
	}
	return entries
}

// generatorArgs lists the kustomization's own generators.
func (l *layer) generatorArgs() (all []types.GeneratorArgs) {
	for _, args := range l.ConfigMapGenerator {
		all = append(all, args.GeneratorArgs)
	}
	for _, args := range l.SecretGenerator {
		all = append(all, args.GeneratorArgs)
	}
	return all
}
