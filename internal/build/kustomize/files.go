package kustomize

import (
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

// pathOf is where an entry of the kustomization leads, as the user would write it.
func (l *layer) pathOf(entry string) string {
	if filepath.IsAbs(entry) {
		return entry
	}
	joined := filepath.Join(filepath.Dir(l.path), entry)
	if !strings.Contains(entry, "..") {
		return joined
	}
	real := l.from.RealPath(filepath.Join(l.folder, entry))
	if l.from.RealPath(joined) == real {
		return joined
	}
	if relative, err := filepath.Rel(l.from.RealPath("."), real); err == nil {
		return relative
	}
	return real
}

// file is one that a kustomization names. It is read on first use.
type file struct {
	// path is as the user would write it. Both it and the real one are empty for inline text.
	path, real string
	size       int64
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

func (p *project) fileAt(path string) *file {
	real := p.input.Files.RealPath(path)
	if p.files[real] == nil {
		p.files[real] = &file{path: path, real: real, content: sync.OnceValue(func() content { return p.readFile(path) })}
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

// madeUpFile holds sources that another builder made. Their faults are placed by its source maps.
func (p *project) madeUpFile(real string, built unit.Built, sources ...*yamltext.Source) *file {
	parse := func(document *yamltext.Document) *manifest.Parsed {
		parsed := manifest.Parse(document)
		for i, f := range parsed.Findings {
			parsed.Findings[i] = f.In(built.Locate(unit.Field{Span: f.Location().Span, Fault: f.Fault()}))
		}
		return parsed
	}
	read := func() content { return split(p.input.Memo, parse, sources...) }
	return &file{path: real, real: real, resource: true, content: sync.OnceValue(read)}
}

// inlineFile holds text that stands within a kustomization or a plugin's configuration.
func inlineFile(text string) *file {
	read := func() content { return split(&snapshot.Memo{}, manifest.Parse, yamltext.NewText("", []byte(text))) }
	return &file{size: int64(len(text)), content: sync.OnceValue(read)}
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
func (f *file) objects() []*manifest.Object {
	return flatMap(f.content().documents, func(d *document) []*manifest.Object { return d.brief().Objects })
}

func (f *file) trees() (trees []*yamltext.Tree) {
	for _, d := range f.content().documents {
		trees = append(trees, d.parsed().Tree)
	}
	return trees
}

// roots has each document of the file, be it an object or not.
func (f *file) roots() (roots []*manifest.Object) {
	for _, tree := range f.trees() {
		if tree.Root != nil {
			roots = append(roots, manifest.Data(tree))
		}
	}
	return roots
}

// faults are those of reading the file. Only a resource has to hold objects.
func (f *file) faults() []finding.Finding {
	return flatMap(f.content().documents, func(d *document) []finding.Finding {
		if f.resource {
			return d.brief().Findings
		}
		return manifest.FlawsOf(d.brief().Tree)
	})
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
			findings = append(findings, lost.WithHelp(help).In(finding.LocationOf(d.parsed().FirstSpan())))
		}
		isFirst = false
	}
	return findings
}

var lostDocumentHelp = map[yamltext.Opening]string{
	yamltext.AfterEndMarker:   `put a line with "---" before it`,
	yamltext.BesideLoneReturn: "save the file with LF or CRLF, and not with carriage returns alone",
}

func (f *file) mayHoldSecrets() bool {
	return slices.ContainsFunc(f.content().documents, func(d *document) bool { return secret.MayBeIn(d.Body()) })
}
