package kustomize

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// pathOf is where an entry of the kustomization leads, as the user would type it.
func (l *layer) pathOf(entry string) string {
	if filepath.IsAbs(entry) {
		return entry
	}
	typed := filepath.Join(filepath.Dir(l.path), entry)
	if !strings.Contains(entry, "..") {
		return typed
	}
	real := l.from.RealPath(filepath.Join(l.folder, entry))
	if l.from.RealPath(typed) == real {
		return typed
	}
	if relative, err := filepath.Rel(l.from.RealPath("."), real); err == nil {
		return relative
	}
	return real
}

// file is one that a kustomization names. It is read on first use.
type file struct {
	path string
	size int64
	// resource says that the file holds whole objects. used says that some build reads it.
	resource, used bool
	content        func() content
}

type content struct {
	source    *yamltext.Source
	documents []*document
	// multiplied measures the aliases without expanding them.
	multiplied yamltext.Multiplied
	err        error
}

// document is parsed on first use. A CRD's schemas are parsed only for those who look into them.
type document struct {
	*yamltext.Document
	parsed func() *manifest.Parsed
	// stubbed is nil for all but a faultless CRD.
	stubbed func() *stubbedCRD
}

// brief is parsed, except that a CRD may have stubs for its schemas, and then has no true positions.
func (d *document) brief() *manifest.Parsed {
	if crd := d.stubbed(); crd != nil {
		return &manifest.Parsed{Tree: crd.Tree, Objects: []*manifest.Object{crd.Object}}
	}
	return d.parsed()
}

func (f *file) multiplied() int64 { return int64(f.content().multiplied.Bytes) }

func (p *project) fileAt(path string) *file {
	real := p.input.Files.RealPath(path)
	if p.files[real] == nil {
		p.files[real] = &file{path: path, content: sync.OnceValue(func() content {
			if p.handed != nil && p.handed.sources[real] != nil {
				return p.contentOf(p.handed.built, p.handed.sources[real])
			}
			return p.readFile(path)
		})}
		if info, err := p.input.Files.Stat(path); err == nil {
			p.files[real].size = info.Size()
		}
	}
	return p.files[real]
}

// contents go by the path as it was written, since findings name a file by it.
var contents = snapshot.Func[string, content]{Name: "kustomization's file"}

func (p *project) readFile(path string) content {
	read, _ := load.Memoize(p.input, contents, path, func(from files.Files) (content, error) {
		source, err := snapshot.Source(from, path)
		if err != nil {
			return content{source: &yamltext.Source{Name: path}, err: err}, nil
		}
		return split(p.input.Memo, manifest.Parse, source), nil
	})
	return read
}

// contentOf reads sources that another builder made. Their faults are placed by its source maps.
func (p *project) contentOf(built unit.Built, sources ...*yamltext.Source) content {
	return split(p.input.Memo, func(document *yamltext.Document) *manifest.Parsed {
		parsed := manifest.Parse(document)
		for i, f := range parsed.Findings {
			parsed.Findings[i] = f.In(built.Locate(unit.Field{Span: f.Site().Span, Fault: f.Fault()}))
		}
		return parsed
	}, sources...)
}

func split(memo *snapshot.Memo, parse func(*yamltext.Document) *manifest.Parsed, sources ...*yamltext.Source) (read content) {
	for _, source := range sources {
		read.source = source
		read.multiplied = plus(read.multiplied, source.Multiplied())
		for _, d := range source.Documents() {
			read.documents = append(read.documents, &document{
				Document: d,
				parsed: sync.OnceValue(func() *manifest.Parsed {
					if read.multiplied.Nodes > maxAliasedNodes { // no build takes the file
						return &manifest.Parsed{Tree: &yamltext.Tree{Document: d}}
					}
					return parse(d)
				}),
				stubbed: sync.OnceValue(func() *stubbedCRD { return stubSchemas(memo, d) }),
			})
		}
	}
	return read
}

// soundText leaves out broken documents, which are reported already and would hide the faults of the others.
func (f *file) soundText() []byte {
	var sound []yamltext.Piece
	for _, d := range f.content().documents {
		if len(d.brief().Findings) == 0 {
			sound = append(sound, yamltext.Piece{Document: d.Document})
		}
	}
	return yamltext.Join(sound)
}

// objects may give CRDs with stubs for their schemas.
func (f *file) objects() (objects []*manifest.Object) {
	for _, d := range f.content().documents {
		objects = append(objects, d.brief().Objects...)
	}
	return objects
}

func (f *file) trees() (trees []*yamltext.Tree) {
	for _, d := range f.content().documents {
		trees = append(trees, d.parsed().Tree)
	}
	return trees
}

// roots has each document of the file, be it an object or not.
func (f *file) roots() []*manifest.Object { return rootsOf(f.trees()) }

func rootsOf(trees []*yamltext.Tree) (roots []*manifest.Object) {
	for _, tree := range trees {
		if tree.Root != nil {
			roots = append(roots, manifest.Data(tree))
		}
	}
	return roots
}

// faults are those of reading the file. Only a resource has to hold objects.
func (f *file) faults() (findings []finding.Finding) {
	for _, d := range f.content().documents {
		if f.resource {
			findings = append(findings, d.brief().Findings...)
		} else {
			findings = append(findings, manifest.FlawsOf(d.brief().Tree)...)
		}
	}
	return findings
}

// inlineTrees parses text that stands within a kustomization, unless no build takes it.
func inlineTrees(text string) (trees []*yamltext.Tree) {
	source := &yamltext.Source{Text: []byte(text)}
	if source.Multiplied().Nodes > maxAliasedNodes {
		return nil
	}
	for _, document := range source.Documents() {
		trees = append(trees, document.Parse())
	}
	return trees
}

// duplicateKeys are the faults of a kustomization that do not stop its build, since kustomize takes the later key.
func (l *layer) duplicateKeys() []finding.Finding {
	if !l.isReadable() {
		return nil // they are among its obstacles
	}
	return l.faults()
}

// lostDocuments reports those that kustomize drops without a word, since it splits a file only at "---" between line feeds.
func (f *file) lostDocuments() (findings []finding.Finding) {
	isFirst := true
	for _, d := range f.content().documents {
		if d.brief().Root == nil {
			continue
		}
		if help := lostDocumentHelp[d.Opening()]; help != "" && !isFirst {
			lost := finding.New(finding.Syntax, `kustomize drops this document, since no "---" between line feeds precedes it`)
			findings = append(findings, lost.WithHelp(help).In(finding.PlaceOf(d.parsed().FirstSpan())))
		}
		isFirst = false
	}
	return findings
}

var lostDocumentHelp = map[yamltext.Opening]string{
	yamltext.AfterEndMarker:   `put a line with "---" before it`,
	yamltext.BesideLoneReturn: "save the file with LF or CRLF, and not with carriage returns alone",
}

// refusedRead is the error for a kustomization whose files no longer fit, after all that other builds have read.
func (l *layer) refusedRead() error {
	for _, f := range slices.Concat([]*file{l.file}, l.resources, l.settings) {
		if err := f.content().err; errors.Is(err, files.ErrTooLarge) {
			return err
		}
	}
	return nil
}

// mayMakeSecrets reports whether anything that the kustomization itself reads may hold a Secret's value.
func (l *layer) mayMakeSecrets() bool {
	read := slices.Concat([]*file{l.file}, l.resources, l.settings)
	for _, r := range l.releases {
		read = append(read, r.file)
	}
	return slices.ContainsFunc(read, func(f *file) bool {
		return slices.ContainsFunc(f.content().documents, func(d *document) bool { return secret.MayBeIn(d.Body()) })
	})
}
