package gitrepo

import (
	"bytes"
	"crypto"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// encodeIndex writes an index of some paths with go-git, and leaves out the checksum.
func encodeIndex(t testing.TB, version uint32, paths []string) []byte {
	t.Helper()
	file := &index.Index{Version: version}
	for _, path := range paths {
		file.Entries = append(file.Entries, &index.Entry{Name: path, Mode: filemode.Regular})
	}
	var out bytes.Buffer
	if err := index.NewEncoder(&out).Encode(file); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()[:out.Len()-crypto.SHA1.Size()]
}

// decodeUnchecked adds the checksum of index.skipHash, so that any content gets past that check.
func decodeUnchecked(content []byte) (indexFile, error) {
	return decodeIndex(slices.Concat(content, make([]byte, crypto.SHA1.Size())), crypto.SHA1)
}

// FuzzDecodeIndex checks that any bytes give either an error or as many entries as their header announces.
func FuzzDecodeIndex(f *testing.F) {
	paths := []string{"a.yaml", "apps/shop.yaml", "apps/shop/values.yaml"}
	f.Add(encodeIndex(f, 2, paths))
	f.Add(encodeIndex(f, 4, paths))
	// This bitmap has a header word that announces one literal word, in which the first bit is set.
	const bitmap = "\x00\x00\x00\x01\x00\x00\x00\x02" +
		"\x00\x00\x00\x02\x00\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x01" + "\x00\x00\x00\x00"
	link := strings.Repeat("h", crypto.SHA1.Size()) + bitmap + bitmap
	split := binary.BigEndian.AppendUint32(append(encodeIndex(f, 2, paths), "link"...), uint32(len(link)))
	f.Add(append(split, link...))

	f.Fuzz(func(t *testing.T, content []byte) {
		file, err := decodeUnchecked(content)
		if err != nil {
			return
		}
		if announced := int(binary.BigEndian.Uint32(content[8:])); len(file.entries) != announced {
			t.Fatalf("got %d entries, want %d", len(file.entries), announced)
		}
		shared := make([]IndexEntry, 100)
		if merged := file.mergedWith(shared); len(merged) > len(shared)+len(file.entries) {
			t.Fatalf("merging %d entries into %d gives %d", len(file.entries), len(shared), len(merged))
		}
	})
}

// FuzzIndexPaths checks that the paths which go-git writes are read back, with each way of storing them.
func FuzzIndexPaths(f *testing.F) {
	f.Add("a\x00ab\x00apps/größe.yaml\x00" + strings.Repeat("l", 200) + "\x00m")
	f.Fuzz(func(t *testing.T, joined string) {
		paths := slices.Sorted(strings.FieldsFuncSeq(joined, func(r rune) bool { return r == 0 }))
		for _, version := range []uint32{2, 4} {
			file, err := decodeUnchecked(encodeIndex(t, version, paths))
			var got []string
			for _, entry := range file.entries {
				got = append(got, entry.Name)
			}
			if err != nil || !slices.Equal(got, paths) {
				t.Fatalf("version %d: got %q, %v; want %q", version, got, err, paths)
			}
		}
	})
}

// FuzzParseTree checks that the entries of an accepted tree are sorted, and are all in its bytes.
func FuzzParseTree(f *testing.F) {
	hash := strings.Repeat("h", len(plumbing.ZeroHash))
	f.Add([]byte("100644 a.yaml\x00" + hash + "40000 a\x00" + hash + "120000 two words\x00" + hash))
	f.Add([]byte("100644 cut\x00" + hash[1:]))
	f.Fuzz(func(t *testing.T, content []byte) {
		entries, err := parseTree(plumbing.ZeroHash, content)
		if err == nil && len(entries) == 0 && len(content) > 0 {
			t.Fatal("the content gives neither entries nor an error")
		}
		for i, entry := range entries {
			if !bytes.Contains(content, fmt.Appendf(nil, "%s\x00%s", entry.Name, entry.Hash[:])) {
				t.Fatalf("%+v is not in the content", entry)
			}
			if i > 0 && entry.Name < entries[i-1].Name {
				t.Fatalf("%q comes after %q", entry.Name, entries[i-1].Name)
			}
		}
	})
}

// FuzzAttributes checks that a last line which matches every file wins, whatever the lines before it are.
func FuzzAttributes(f *testing.F) {
	f.Add("[attr]secret filter=crypt\n*.env secret\n\"a b\" -text !eol\ndocs/ binary\n# note", "sub/a.env")
	f.Add("[ - ! =\r\n\\ =x\n\"\" a", "a")
	f.Fuzz(func(t *testing.T, text, name string) {
		none := func() []attributeRule { return nil }
		checkout := &WorkTree{
			read:        func(string) []byte { return []byte(text + "\n* filter=last\n") },
			globalRules: none,
			infoRules:   none,
		}
		file := "a" + strings.ReplaceAll(name, "/", "/a")
		if got := checkout.attributesOf(file)["filter"]; got != "last" {
			t.Fatalf("%q has the filter %q", file, got)
		}
	})
}
