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

// pathOf returns the path that an entry of the kustomization leads to, as the user would write it.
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

// file is a file that a kustomization names, or inline text. It is read on first use.
type file struct {
	// path is as the user would write it, and real is its real path. Both are empty for inline text.
	path, real string
	size       int64
	// isResource means that the file holds whole objects.
	isResource bool
	// isUsed means that some build reads the file.
	isUsed  bool
	content func() content
}

// content is the text of a file, split into documents.
type content struct {
	source    *yamltext.Source
	documents []*document
	// aliases measures what the aliases would expand to, without expanding them.
	aliases yamltext.AliasExpansion
	err     error
}

// document is a YAML document that is parsed on first use. A CRD's schemas are parsed only if a caller needs them.
type document struct {
	*yamltext.Document
	parsed func() *manifest.Parsed
	// stubbed returns nil unless the document is a faultless CRD.
	stubbed func() *stubbedCRD
}

// withStubs is like parsed, but cheaper: a CRD may have stubs for its schemas, and then its positions are wrong.
func (d *document) withStubs() *manifest.Parsed {
	if crd := d.stubbed(); crd != nil {
		return &manifest.Parsed{Tree: crd.Tree, Objects: []*manifest.Object{crd.Object}}
	}
	return d.parsed()
}

func (p *project) fileAt(path string) *file {
	real := p.input.Files.RealPath(path)
	if p.files[real] == nil {
		f := &file{
			path:    path,
			real:    real,
			content: sync.OnceValue(func() content { return p.readFile(path) }),
		}
		if info, err := p.input.Files.Stat(path); err == nil {
			f.size = info.Size()
		}
		p.files[real] = f
	}
	return p.files[real]
}

// contents memoizes the reading of files. Its key is the path as it was written, since findings name a file by that.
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

// virtualFile returns a file of sources that another builder made. That builder's source maps locate their faults.
func (p *project) virtualFile(real string, built unit.Built, sources ...*yamltext.Source) *file {
	parse := func(document *yamltext.Document) *manifest.Parsed {
		parsed := manifest.Parse(document)
		for i, f := range parsed.Findings {
			parsed.Findings[i] = f.In(built.Locate(unit.Field{Span: f.Location().Span, FaultyPart: f.FaultyPart()}))
		}
		return parsed
	}
	read := func() content { return split(p.input.Memo, parse, sources...) }
	return &file{path: real, real: real, isResource: true, content: sync.OnceValue(read)}
}

// inlineFile returns a file for text that is written inside a kustomization or a plugin's configuration.
func inlineFile(text string) *file {
	read := func() content { return split(&snapshot.Memo{}, manifest.Parse, yamltext.NewText("", []byte(text))) }
	return &file{size: int64(len(text)), content: sync.OnceValue(read)}
}

// parser turns a document into nodes and objects.
type parser func(*yamltext.Document) *manifest.Parsed

// split divides sources into documents, and parses none of them yet.
func split(memo *snapshot.Memo, parse parser, sources ...*yamltext.Source) (read content) {
	for _, source := range sources {
		read.source = source
		read.aliases = addExpansions(read.aliases, source.AliasExpansion())
		for _, d := range source.Documents() {
			read.documents = append(read.documents, &document{
				Document: d,
				parsed: sync.OnceValue(func() *manifest.Parsed {
					if read.aliases.Nodes > maxAliasedNodes { // every build refuses the file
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

// validText returns the file's text without its broken documents.
// They are reported already, and would hide the faults of the others.
func (f *file) validText() []byte {
	var valid []yamltext.Piece
	for _, d := range f.content().documents {
		if len(d.withStubs().Findings) == 0 {
			valid = append(valid, yamltext.Piece{Document: d.Document})
		}
	}
	return yamltext.Join(valid)
}

// objects lists the file's objects. CRDs may have stubs for their schemas.
func (f *file) objects() []*manifest.Object {
	return flatMap(f.content().documents, func(d *document) []*manifest.Object { return d.withStubs().Objects })
}

func (f *file) trees() (trees []*yamltext.Tree) {
	for _, d := range f.content().documents {
		trees = append(trees, d.parsed().Tree)
	}
	return trees
}

// roots returns the root of each document of the file, whether or not it is an object.
func (f *file) roots() (roots []*manifest.Object) {
	for _, tree := range f.trees() {
		if tree.Root != nil {
			roots = append(roots, manifest.WholeTree(tree))
		}
	}
	return roots
}

// faults returns the findings of parsing the file. Only a resource has to hold objects.
func (f *file) faults() []finding.Finding {
	return flatMap(f.content().documents, func(d *document) []finding.Finding {
		if f.isResource {
			return d.withStubs().Findings
		}
		return manifest.FlawsOf(d.withStubs().Tree)
	})
}

// duplicateKeys are the faults of a kustomization that do not stop its build, since kustomize takes the later key.
func (l *layer) duplicateKeys() []finding.Finding {
	if !l.isReadable() {
		return nil // they are among its obstacles
	}
	return l.faults()
}

// lostDocuments reports the documents that kustomize drops silently,
// since it splits a file only at "---" between line feeds.
func (f *file) lostDocuments() (findings []finding.Finding) {
	isFirst := true
	for _, d := range f.content().documents {
		if d.withStubs().Root == nil {
			continue
		}
		if help := lostDocumentHelp[d.Opening()]; help != "" && !isFirst {
			const message = `kustomize drops this document, since no "---" between line feeds precedes it`
			lost := finding.New(finding.Syntax, message).WithHelp(help)
			findings = append(findings, lost.In(finding.LocationOf(d.parsed().FirstSpan())))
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
