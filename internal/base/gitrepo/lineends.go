package gitrepo

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

var crlf, lf = []byte("\r\n"), []byte("\n")

// Normalize returns a file's text with the line ends that git would commit. It follows crlf_to_git in git's convert.c.
func (w *WorkTree) Normalize(realPath string, text []byte) []byte {
	if !bytes.Contains(text, crlf) {
		return text
	}
	entry := w.entryOf(realPath)
	if entry.Hash == plumbing.ComputeHash(plumbing.BlobObject, text) {
		return text // it is committed with CRLF
	}
	found := w.attributesOf(w.pathOf(realPath))
	normalized := bytes.ReplaceAll(text, crlf, lf)
	mode := cmp.Or(found["text"], found["crlf"])
	switch {
	case mode == unset:
		return text
	case mode == set || mode == "input" || mode != "auto" && (found["eol"] == "lf" || found["eol"] == "crlf"):
		return normalized
	case isBinary(normalized):
		return text
	}
	staged := w.blobOf(entry)
	if (mode == "auto" || w.hasAutoCRLF(entry, staged)) && !bytes.Contains(staged, crlf) {
		return normalized
	}
	return text
}

// hasAutoCRLF reports whether core.autocrlf is on. It may be set where Slipway does not look, as in the folder
// of Git for Windows. In that case the size in the index shows that the checkout added a byte to each line.
func (w *WorkTree) hasAutoCRLF(entry IndexEntry, blob []byte) bool {
	value := w.settings.get("core", "", "autocrlf")
	lines := bytes.Count(blob, lf)
	return isTrue(value) || strings.EqualFold(value, "input") || lines > 0 && int(entry.size) == len(blob)+lines
}

// blobOf returns an entry's content, or nil if git does not have it.
func (w *WorkTree) blobOf(entry IndexEntry) []byte {
	repository, err := w.Repository()
	if err != nil || entry.Hash.IsZero() {
		return nil
	}
	blob, _ := repository.Content(entry.Hash)
	return blob
}

// isBinary is git's heuristic for text without CRLF: it has a NUL, a carriage return, or many control characters.
func isBinary(text []byte) bool {
	var printable, others int
	for _, b := range bytes.TrimSuffix(text, []byte{0x1a}) { // DOS ends a file with that
		switch {
		case b == 0 || b == '\r':
			return true
		case b == '\n':
		case b == 0x7f || b < ' ' && !strings.ContainsRune("\b\t\x1b\f", rune(b)):
			others++
		default:
			printable++
		}
	}
	return printable/128 < others
}
