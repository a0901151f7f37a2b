package fix

import (
	"bytes"
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// editableFiles reads each file once more, since a builder may have kept its text without its encoding.
type editableFiles struct {
	workspace Workspace
	// isLocked reports whether a document keeps its whole file from being edited.
	isLocked func(*yamltext.Document) bool
	sources  map[string]*yamltext.Source
	// same records whether a builder's copy of a file has the same text as the file.
	same map[*yamltext.Source]bool
}

func newEditableFiles(workspace Workspace, isLocked func(*yamltext.Document) bool) editableFiles {
	return editableFiles{workspace, isLocked, map[string]*yamltext.Source{}, map[*yamltext.Source]bool{}}
}

// sourceOf returns the file that contains a location, or nil if that file must not be edited.
func (f editableFiles) sourceOf(file string, location finding.Location) *yamltext.Source {
	source, known := f.sources[file]
	if !known {
		source = f.read(location.File)
		f.sources[file] = source
	}
	judged := location.Span.Document.Source
	if _, compared := f.same[judged]; !compared {
		hasSameText := func(text []byte) bool { return bytes.Equal(judged.Text, text) }
		f.same[judged] = source != nil && (hasSameText(source.Text) || hasSameText(source.Saved()))
	}
	if !f.same[judged] {
		return nil
	}
	return source
}

func (f editableFiles) read(name string) *yamltext.Source {
	data, ok := f.workspace.Editable(name)
	source, err := yamltext.NewSource(name, data)
	if !ok || err != nil || slices.ContainsFunc(source.Documents(), f.isLocked) {
		return nil
	}
	return source
}

// isSealed reports whether a document has SOPS's checksum, or is a SealedSecret.
func isSealed(document *yamltext.Document) bool {
	return hasChecksum(document) ||
		document.Mentions("SealedSecret") && yamlnode.TextAt(document.Parse().Root, "kind") == "SealedSecret"
}

// hasChecksum reports whether a document has SOPS's checksum, which covers the whole file.
func hasChecksum(document *yamltext.Document) bool {
	return document.Mentions("sops") && yamlnode.Get(document.Parse().Root, "sops", "mac") != nil
}
