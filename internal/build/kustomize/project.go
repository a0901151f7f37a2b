package kustomize

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
)

// project is a set of kustomizations, with all the files and kustomizations that they include.
type project struct {
	input *load.Input
	// roots has the kustomizations that no other includes.
	roots []*layer
	// byFolder has the kustomizations by the real paths of their folders.
	byFolder map[string]*layer
	// files has every file that a kustomization names, by its real path.
	files map[string]*file
	// notStandalone has the real paths of the local charts, and of the objects that functions only consult.
	// Neither is also judged alone.
	notStandalone files.PathSet
	// builds has the builds of whole kustomizations.
	builds lazy.Map[*layer, *build]
	// configBuilds has the builds of folders of plugin configurations.
	configBuilds lazy.Map[*layer, *build]
	// commentedPaths returns the paths that comments name.
	commentedPaths func() map[string]bool
	// commentedOut returns the folders that commented-out entries name.
	commentedOut func() files.PathSet
	// withTemplates returns the folders that have a template in or below them.
	withTemplates func() map[string]bool
	// aliasedBytes returns the bytes that aliases add to the files of all roots. It is nil until the roots are known.
	aliasedBytes func() int64
	// buildsComponents means that a component is built even without a parent.
	buildsComponents bool
	// request is set if a controller asks for the build.
	request *Request
	// givenObjects is set if the controller also supplies the objects, as for a post-renderer.
	givenObjects *unit.Built
}

func newProject(input *load.Input) *project {
	p := &project{
		input:         input,
		byFolder:      map[string]*layer{},
		files:         map[string]*file{},
		notStandalone: files.PathSet{},
	}
	p.commentedPaths = sync.OnceValue(p.pathsInComments)
	p.withTemplates = sync.OnceValue(p.foldersWithTemplates)
	p.commentedOut = sync.OnceValue(p.foldersCommentedOut)
	return p
}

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
	reached := p.findRoots(buildable)
	p.aliasedBytes = sync.OnceValue(func() int64 { return aliasedBytesIn(reachedFrom(p.roots...)) })
	for l := range reached {
		for _, f := range l.files() {
			f.isUsed = true
		}
		for _, entry := range l.notStandaloneEntries() {
			p.notStandalone[input.Files.RealPath(l.pathOf(entry))] = true
		}
	}
	return p
}

// findRoots sets the roots to the candidates that no other includes, and returns all layers that they reach.
func (p *project) findRoots(candidates []*layer) (reached map[*layer]bool) {
	included := map[*layer]bool{}
	for _, l := range reachedFrom(candidates...) {
		for _, part := range l.includes {
			included[part] = included[part] || part != l
		}
	}
	// The second round picks up kustomizations that only include each other, for kustomize to refuse.
	reached = map[*layer]bool{}
	for _, inCycle := range []bool{false, true} {
		for _, l := range candidates {
			if reached[l] || included[l] != inCycle || inCycle && !l.includesItself() {
				continue
			}
			p.roots = append(p.roots, l)
			for _, part := range l.all() {
				reached[part] = true
			}
		}
	}
	return reached
}

// notStandaloneEntries lists the entries that lead to local charts, and to objects that functions only consult.
func (l *layer) notStandaloneEntries() (entries []string) {
	for _, c := range l.charts {
		if c.isLocal {
			entries = append(entries, c.home)
		}
	}
	for _, f := range l.functions {
		// A path outside the kustomization's folder may well be deployed.
		isElsewhere := func(entry string) bool { return !filepath.IsLocal(entry) }
		entries = append(entries, slices.DeleteFunc(f.consulted("existing", "previous"), isElsewhere)...)
	}
	return entries
}

// read reads a kustomization and all that it includes, once.
// It returns nil if the file holds another kind, as a kustomization.yaml with Flux's Kustomization often does.
func (p *project) read(path string) *layer {
	folder := p.input.Files.RealPath(filepath.Dir(path))
	if known := p.byFolder[folder]; known != nil {
		return known
	}
	l := p.newLayer(path, folder)
	if objects := l.objects(); len(objects) > 0 && !objects[0].IsLocal() && objects[0].Get("spec") != nil {
		if !l.isResource {
			delete(p.files, l.real)
		}
		return nil
	}
	p.byFolder[folder] = l
	defer func() { l.isComplete = true }()
	isRequested := p.request != nil && len(p.byFolder) == 1
	text := l.content().source.Text
	l.err = l.content().err
	if l.err == nil && l.isReadable() {
		l.err = l.decode(text, isRequested && p.request.IsLenient)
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
