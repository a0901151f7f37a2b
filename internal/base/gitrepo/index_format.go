package gitrepo

import (
	"bytes"
	"crypto"
	_ "crypto/sha1" // for crypto.SHA1
	_ "crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// indexFile is one file in the format of gitformat-index(5).
// go-git's decoder knows neither a split index nor SHA-256.
type indexFile struct {
	entries []IndexEntry
	// shared is the hash of the file that a split index builds on. The bitmaps mark entries of that file.
	shared            []byte
	deleted, replaced bitmap
}

// mergedWith applies a split index to the entries of its shared index.
// The entries that replace shared entries come first in the file, and have no paths.
func (file indexFile) mergedWith(shared []IndexEntry) (merged []IndexEntry) {
	own := file.entries
	isDeleted := file.deleted.bits(len(shared))
	isReplaced := file.replaced.bits(len(shared))
	for i, entry := range shared {
		if isReplaced[i] && len(own) > 0 {
			own[0].Name = entry.Name
			entry = own[0]
			own = own[1:]
		}
		if !isDeleted[i] {
			merged = append(merged, entry)
		}
	}
	return append(merged, own...)
}

var errDamagedIndex = errors.New("is damaged; remove it and run `git reset`, which makes it anew")

func decodeIndex(data []byte, hash crypto.Hash) (file indexFile, err error) {
	content, isIntact := withoutChecksum(data, hash)
	c := &cursor{rest: content}
	if !isIntact || string(c.take(4)) != "DIRC" {
		return file, errDamagedIndex
	}
	version := c.uint32()
	if version < 2 || version > 4 {
		return file, fmt.Errorf("has version %d, which Slipway cannot read", version)
	}
	var entry IndexEntry
	for left := c.uint32(); left > 0 && !c.failed; left-- {
		entry = c.entry(version, hash, entry.Name)
		file.entries = append(file.entries, entry)
	}
	for len(c.rest) > 0 && !c.failed {
		name := string(c.take(4))
		extension := &cursor{rest: c.take(c.uint32())}
		switch {
		case c.failed:
		case name == "link":
			extension.link(hash, &file)
			c.failed = extension.failed
		case name == "sdir": // it only says that some entries are folders
		case name[0] < 'A' || name[0] > 'Z': // the others are optional
			return file, fmt.Errorf("has the extension %q, which Slipway cannot read", name)
		}
	}
	if c.failed {
		return file, errDamagedIndex
	}
	return file, nil
}

// withoutChecksum verifies and removes the checksum. It accepts all zeros, which git writes with index.skipHash.
func withoutChecksum(data []byte, hash crypto.Hash) (content []byte, isIntact bool) {
	end := len(data) - hash.Size()
	if end < 0 {
		return nil, false
	}
	sum := hash.New()
	sum.Write(data[:end])
	return data[:end], isZero(data[end:]) || bytes.Equal(sum.Sum(nil), data[end:])
}

func isZero(hash []byte) bool { return len(bytes.Trim(hash, "\x00")) == 0 }

// cursor reads binary data. A read past the end returns nothing, and sets failed.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) take(size int) []byte {
	if size < 0 || size > len(c.rest) {
		c.failed = true
		return nil
	}
	taken := c.rest[:size]
	c.rest = c.rest[size:]
	return taken
}

// number reads a big-endian unsigned integer of size bytes.
func (c *cursor) number(size int) (value int) {
	for _, b := range c.take(size) {
		value = value<<8 | int(b)
	}
	return value
}

func (c *cursor) uint32() int { return c.number(4) }

// varint reads git's own encoding of a number of any size.
func (c *cursor) varint() (value int) {
	for {
		b := c.number(1)
		value = value<<7 | b&0x7f
		if b&0x80 == 0 {
			return value
		}
		value++
	}
}

// text reads a string that ends in a NUL.
func (c *cursor) text() string {
	text := c.take(bytes.IndexByte(c.rest, 0))
	c.take(1)
	return string(text)
}

// entry reads the next entry. Version 4 needs the path of the previous entry.
func (c *cursor) entry(version int, hash crypto.Hash, previous string) (entry IndexEntry) {
	const (
		hasMoreFlags  = 0x4000 // in the first word of flags
		skipsWorkTree = 0x4000 // in the second
		alignment     = 8
	)
	start := len(c.rest)
	c.take(8) // ctime
	entry.modified = time.Unix(int64(c.uint32()), int64(c.uint32()))
	c.take(8) // device and inode
	entry.Mode = filemode.FileMode(c.uint32())
	c.take(8) // owner and group
	entry.size = uint32(c.uint32())
	if sum := c.take(hash.Size()); len(sum) == len(entry.Hash) {
		entry.Hash = plumbing.Hash(sum)
	}
	if c.number(2)&hasMoreFlags != 0 {
		entry.SkipsWorkTree = c.number(2)&skipsWorkTree != 0
	}
	if version == 4 {
		entry.Name = c.pathAfter(previous)
		return entry
	}
	entry.Name = c.text()
	size := start - len(c.rest)
	c.take((alignment - size%alignment) % alignment)
	return entry
}

// pathAfter reads a path that is written as a change to the end of the previous one.
func (c *cursor) pathAfter(previous string) string {
	dropped := c.varint()
	if dropped < 0 || dropped > len(previous) {
		c.failed = true
		return ""
	}
	return previous[:len(previous)-dropped] + c.text()
}

// link reads the extension of a split index.
func (c *cursor) link(hash crypto.Hash, file *indexFile) {
	shared := c.take(hash.Size())
	if isZero(shared) {
		return
	}
	file.shared = shared
	if len(c.rest) > 0 {
		file.deleted = c.bitmap()
		file.replaced = c.bitmap()
	}
}

// bitmap is compressed as EWAH: each header word encodes a run of words whose bits
// are all the same, and the number of literal words that follow the header.
type bitmap []uint64

func (c *cursor) bitmap() (b bitmap) {
	c.uint32() // the number of bits
	for words := c.take(8 * c.uint32()); len(words) > 0; words = words[8:] {
		b = append(b, binary.BigEndian.Uint64(words))
	}
	c.uint32() // the position of the last header
	return b
}

// bits decompresses the first count bits.
func (b bitmap) bits(count int) []bool {
	bits := make([]bool, count)
	next := 0
	add := func(word uint64) {
		for bit := 0; bit < 64 && next < count; bit++ {
			bits[next] = word>>bit&1 == 1
			next++
		}
	}
	for len(b) > 0 {
		header := b[0]
		repeated := -(header & 1) // all zeros or all ones
		for run := uint32(header >> 1); run > 0 && next < count; run-- {
			add(repeated)
		}
		end := min(1+int(header>>33), len(b))
		for _, literal := range b[1:end] {
			add(literal)
		}
		b = b[end:]
	}
	return bits
}
