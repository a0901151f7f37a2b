package kustomize

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// project is some kustomizations and all that they include.
type project struct {
	input *load.Input
	// roots has the kustomizations that no other includes.
	roots []*layer
	// byFolder has the kustomizations by the real paths of their folders. files are by their own.
	byFolder map[string]*layer
	files    map[string]*file
	// setAside has the real paths of the charts that the kustomizations render, and of the objects that their functions consult.
	setAside files.PathSet
	// builds are those of whole kustomizations, and configBuilds those of folders of plugins' configurations.
	builds, configBuilds lazy.Map[*layer, *build]
	// commented gives the paths that comments name.
	commented func() map[string]bool
	// switchedOff gives the folders that only entries in comments lead to.
	switchedOff func() files.PathSet
	// withTemplates gives the folders for templates that have one in or below them.
	withTemplates func() map[string]bool
	// multiplied measures the aliases of all the roots' files. It is nil until those are known.
	multiplied func() int64
	// buildsComponents says that a component is built even without a parent.
	buildsComponents bool
	// request is set if a controller asks for the build, and handed if it also gives the objects.
	request *Request
	handed  *unit.Built
}

func newProject(input *load.Input) *project {
	p := &project{input: input, byFolder: map[string]*layer{}, files: map[string]*file{}, setAside: files.PathSet{}}
	p.commented = sync.OnceValue(p.pathsInComments)
	p.withTemplates = sync.OnceValue(p.foldersWithTemplates)
	p.switchedOff = sync.OnceValue(p.foldersSwitchedOff)
	return p
}

// layer is one kustomization.
type layer struct {
	types.Kustomization
	*file
	from files.Files
	// folder is a real path.
	folder string
	err    error
	// read is false while what it includes is still being read.
	read bool

	// includes has its bases and components, and the folders of plugins' configurations. bases has only the former.
	includes, bases []*layer
	// settings are patches and the configurations of plugins, and data is whatever else it reads.
	resources, settings, data []*file
	// named has the files by their entries, and folders the bases and components, also by what kustomize is shown for them.
	named    map[string]*file
	folders  map[string]*layer
	embedded []embedded
	// pluginTexts has the configurations that each entry of generators, transformers or validators gives.
	pluginTexts map[string][]byte
	// pluginFaults say why a folder of them does not build.
	pluginFaults []finding.Finding
	// builtInConfigs are those among them for built-in plugins, and functions those for Slipway.
	builtInConfigs []*yaml.Node
	functions      []*function
	// builtInTransformers are in the order in which they run.
	builtInTransformers []pluginConfig
	// runsFunctions says that the kustomization or one of its components has any.
	runsFunctions bool
	// remotes are the entries that name git repositories, or files by their URLs.
	remotes []remote
	charts  []*chartEntry
	// respelled has what kustomize is shown in place of the entries that it would fetch.
	respelled map[string]string

	// missing are the entries that name nothing that kustomize could read.
	missing []string
	// refused has a finding for each entry that leaves the boundary of the run or its pulled repository,
	// or that the controller does not take.
	refused []finding.Finding
	// oversize has one for each generator whose files are too large.
	oversize []finding.Finding
	needs    []need

	// added is what a controller adds to the kustomization.
	added *manifest.Object
	// strictErr is why kustomize cannot decode the file. Flux may be able to, and then err is nil.
	strictErr error
}

// manifests lists the kustomization's own resources and settings.
func (l *layer) manifests() []*file { return slices.Concat(l.resources, l.settings) }

// parsedFiles adds the kustomization's own file to those.
func (l *layer) parsedFiles() []*file { return append([]*file{l.file}, l.manifests()...) }

// files lists all that the kustomization itself reads.
func (l *layer) files() []*file { return append(l.parsedFiles(), l.data...) }

func (l *layer) hasCharts() bool { return len(l.charts) > 0 }

// readProject reads the kustomization files, and all that they include.
func readProject(input *load.Input, paths []string) *project {
	p := newProject(input)
	p.buildsComponents = input.OwnOutput
	var buildable []*layer
	for _, path := range paths {
		if l := p.read(path); l != nil && p.mayBeRoot(l) {
			buildable = append(buildable, l)
		}
	}
	included := map[*layer]bool{}
	for _, l := range reachedFrom(buildable...) {
		for _, part := range l.includes {
			included[part] = included[part] || part != l
		}
	}
	// The second round takes up kustomizations that only include each other, for kustomize to refuse.
	reached := map[*layer]bool{}
	for _, inCycle := range []bool{false, true} {
		for _, l := range buildable {
			if reached[l] || included[l] != inCycle || inCycle && !l.includesItself() {
				continue
			}
			p.roots = append(p.roots, l)
			for _, part := range l.all() {
				reached[part] = true
			}
		}
	}
	p.multiplied = sync.OnceValue(func() int64 { return multipliedInFiles(reachedFrom(p.roots...)) })
	for l := range reached {
		for _, f := range l.files() {
			f.used = true
		}
		for _, entry := range l.entriesSetAside() {
			p.setAside[input.Files.RealPath(l.pathOf(entry))] = true
		}
	}
	return p
}

// entriesSetAside lead to the local charts, and to the objects that functions only consult. Neither is also judged alone.
func (l *layer) entriesSetAside() (entries []string) {
	for _, c := range l.charts {
		if c.isLocal {
			entries = append(entries, c.home)
		}
	}
	for _, f := range l.functions {
		// What lies outside its folder may well be deployed.
		isElsewhere := func(entry string) bool { return !filepath.IsLocal(entry) }
		entries = append(entries, slices.DeleteFunc(f.consulted("existing", "previous"), isElsewhere)...)
	}
	return entries
}

// read returns nil for a file that is named kustomization.yaml but holds another kind, as Flux's Kustomization often does.
func (p *project) read(path string) *layer {
	folder := p.input.Files.RealPath(filepath.Dir(path))
	if known := p.byFolder[folder]; known != nil {
		return known
	}
	l := p.newLayer(path, folder)
	if objects := l.objects(); len(objects) > 0 && !objects[0].IsLocal() && objects[0].Get("spec") != nil {
		if !l.resource {
			delete(p.files, l.real)
		}
		return nil
	}
	p.byFolder[folder] = l
	defer func() { l.read = true }()
	isRequested := p.request != nil && len(p.byFolder) == 1
	text := l.content().source.Text
	l.err = l.content().err
	if l.err == nil && l.isReadable() {
		l.err = l.decode(text, isRequested && p.request.IsLoose)
	}
	// Claim the files of entries that are commented out, so that a patch among them is not judged as a whole object.
	for _, name := range l.wordsIn(commentedOutEntry()) {
		if path := l.pathOf(name); files.IsFile(l.from, path) {
			p.fileAt(path)
		}
	}
	if l.err != nil || !l.isReadable() {
		p.guessEntries(l)
		return l
	}
	l.FixKustomization()
	if isRequested {
		l.add(p.request)
	}
	l.err = l.CheckEmpty()
	if wrong := l.EnforceFields(); wrong != nil {
		l.err = errors.New(strings.Join(wrong, "; "))
	}
	p.readEntries(l)
	return l
}

func (p *project) newLayer(path, folder string) *layer {
	return &layer{
		file: p.fileAt(path), from: p.input.Files, folder: folder,
		named: map[string]*file{}, folders: map[string]*layer{},
		pluginTexts: map[string][]byte{}, respelled: map[string]string{},
	}
}

// all lists the layer and what it includes, bases first.
func (l *layer) all() []*layer { return reachedFrom(l) }

// reachedFrom is all for several layers, and lists each once.
func reachedFrom(starts ...*layer) (layers []*layer) {
	seen := map[*layer]bool{}
	var visit func(*layer)
	visit = func(l *layer) {
		if seen[l] {
			return
		}
		seen[l] = true
		for _, included := range l.includes {
			visit(included)
		}
		layers = append(layers, l)
	}
	for _, start := range starts {
		visit(start)
	}
	return layers
}

func (l *layer) includesItself() bool {
	return slices.ContainsFunc(l.all(), func(part *layer) bool { return slices.Contains(part.includes, l) })
}

// isReadable is true even with duplicate keys, since kustomize takes the later one.
func (l *layer) isReadable() bool {
	return !slices.ContainsFunc(l.faults(), func(f finding.Finding) bool { return f.Rule() != finding.DuplicateKey })
}
