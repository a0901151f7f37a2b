package kustomize

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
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
	// multiplied measures its aliases without expanding them, as content would.
	multiplied func() int64
	// resource says that the file holds whole objects. used says that some build reads it.
	resource, used bool
	content        func() content
}

type content struct {
	source    *yamltext.Source
	documents []*manifest.Parsed
	err       error
}

func (p *project) fileAt(path string) *file {
	real := p.input.Files.RealPath(path)
	if p.files[real] == nil {
		p.files[real] = &file{path: path, content: sync.OnceValue(func() content {
			if p.handed != nil && p.handed.sources[real] != nil {
				return contentOf(p.handed.built, p.handed.sources[real])
			}
			return readFile(p.input.Files, path)
		})}
		p.files[real].multiplied = sync.OnceValue(func() int64 {
			data, _ := p.input.Files.Read(path) // content has the error
			return multipliedIn(data)
		})
		if info, err := p.input.Files.Stat(path); err == nil {
			p.files[real].size = info.Size()
		}
	}
	return p.files[real]
}

func readFile(from files.Files, path string) content {
	source, err := snapshot.Source(from, path)
	if err != nil {
		return content{source: &yamltext.Source{Name: path}, err: err}
	}
	read := content{source: source}
	for _, document := range source.Documents() {
		read.documents = append(read.documents, manifest.Parse(document))
	}
	return read
}

// contentOf reads sources that another builder made. Their faults are placed by its source maps.
func contentOf(built unit.Built, sources ...*yamltext.Source) (read content) {
	for _, source := range sources {
		read.source = source
		for _, document := range source.Documents() {
			parsed := manifest.Parse(document)
			for i, f := range parsed.Findings {
				parsed.Findings[i] = f.In(built.Locate(unit.Field{Span: f.Site().Span, Fault: f.Fault()}))
			}
			read.documents = append(read.documents, parsed)
		}
	}
	return read
}

// soundText leaves out broken documents, which are reported already and would hide the faults of the others.
func (f *file) soundText() []byte {
	var sound []yamltext.Piece
	for _, parsed := range f.content().documents {
		if len(parsed.Findings) == 0 {
			sound = append(sound, yamltext.Piece{Document: parsed.Document})
		}
	}
	return yamltext.Join(sound)
}

func (f *file) objects() (objects []*manifest.Object) {
	for _, parsed := range f.content().documents {
		objects = append(objects, parsed.Objects...)
	}
	return objects
}

// roots has each document of the file, be it an object or not.
func (f *file) roots() (roots []*manifest.Object) {
	for _, parsed := range f.content().documents {
		if parsed.Root != nil {
			roots = append(roots, manifest.Data(parsed.Tree))
		}
	}
	return roots
}

// faults are those of reading the file. Only a resource has to hold objects.
func (f *file) faults() (findings []finding.Finding) {
	for _, parsed := range f.content().documents {
		if f.resource {
			findings = append(findings, parsed.Findings...)
		} else {
			findings = append(findings, manifest.FlawsOf(parsed.Tree)...)
		}
	}
	return findings
}

func inlineDocuments(text string) []*yamltext.Document {
	return (&yamltext.Source{Text: []byte(text)}).Documents()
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
	for _, parsed := range f.content().documents {
		if parsed.Root == nil {
			continue
		}
		if help := lostDocumentHelp[parsed.Document.Opening()]; help != "" && !isFirst {
			lost := finding.New(finding.Syntax, `kustomize drops this document, since no "---" between line feeds precedes it`)
			findings = append(findings, lost.WithHelp(help).In(finding.PlaceOf(parsed.FirstSpan())))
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
		return slices.ContainsFunc(f.content().documents, func(parsed *manifest.Parsed) bool {
			return secret.MayBeIn(parsed.Document.Body())
		})
	})
}
