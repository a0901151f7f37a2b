package gitrepo

import (
	"bytes"
	"crypto"
	_ "crypto/sha1" // for crypto.SHA1
	_ "crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
)

// indexFile is what one file in the format of gitformat-index(5) says of paths.
// go-git's decoder knows neither a split index nor SHA-256.
type indexFile struct {
	paths []string
	// shared is the hash of the file that a split index builds on. deleted marks the entries of that file which are gone.
	shared  []byte
	deleted []uint64
}

var errDamagedIndex = errors.New("is damaged; remove it and run `git reset`, which makes it anew")

func decodeIndex(data []byte, hash crypto.Hash) (file indexFile, err error) {
	content, isSound := withoutChecksum(data, hash)
	c := &cursor{rest: content}
	if !isSound || string(c.take(4)) != "DIRC" {
		return file, errDamagedIndex
	}
	version := c.uint32()
	if version < 2 || version > 4 {
		return file, fmt.Errorf("has version %d, which Slipway cannot read", version)
	}
	path := ""
	for left := c.uint32(); left > 0 && !c.failed; left-- {
		path = c.entry(version, hash, path)
		file.paths = append(file.paths, path)
	}
	for len(c.rest) > 0 && !c.failed {
		name := string(c.take(4))
		extension := &cursor{rest: c.take(c.uint32())}
		switch {
		case c.failed:
		case name == "link":
			file.shared, file.deleted = extension.link(hash)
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

// withoutChecksum also takes one of zeros, which git writes with index.skipHash.
func withoutChecksum(data []byte, hash crypto.Hash) (content []byte, isSound bool) {
	end := len(data) - hash.Size()
	if end < 0 {
		return nil, false
	}
	sum := hash.New()
	sum.Write(data[:end])
	return data[:end], isZero(data[end:]) || bytes.Equal(sum.Sum(nil), data[end:])
}

func isZero(hash []byte) bool { return len(bytes.Trim(hash, "\x00")) == 0 }

// cursor reads binary data. Past the end it gives nothing, and has failed.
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

// number reads an unsigned one, with its highest byte first.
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

// text reads up to and over a NUL.
func (c *cursor) text() string {
	text := c.take(bytes.IndexByte(c.rest, 0))
	c.take(1)
	return string(text)
}

// entry gives the path of the next entry. In version 4, that is written as a change to the end of the previous one.
func (c *cursor) entry(version int, hash crypto.Hash, previous string) string {
	const statSize, hasMoreFlags, alignment = 40, 0x4000, 8
	start := len(c.rest)
	c.take(statSize + hash.Size())
	if c.number(2)&hasMoreFlags != 0 {
		c.take(2)
	}
	if version < 4 {
		path := c.text()
		size := start - len(c.rest)
		c.take((alignment - size%alignment) % alignment)
		return path
	}
	dropped := c.varint()
	if dropped < 0 || dropped > len(previous) {
		c.failed = true
		return ""
	}
	return previous[:len(previous)-dropped] + c.text()
}

// link reads the extension of a split index.
func (c *cursor) link(hash crypto.Hash) (shared []byte, deleted []uint64) {
	shared = c.take(hash.Size())
	if isZero(shared) {
		return nil, nil
	}
	if len(c.rest) == 0 {
		return shared, nil
	}
	c.uint32() // the number of bits
	for words := c.take(8 * c.uint32()); len(words) > 0; words = words[8:] {
		deleted = append(deleted, binary.BigEndian.Uint64(words))
	}
	return shared, deleted
}

// withoutMarked leaves out the paths whose bits are set in an EWAH bitmap. In that, a header word stands
// for a run of words whose bits are all alike, and says how many literal words follow it.
func withoutMarked(paths []string, bitmap []uint64) (kept []string) {
	apply := func(word uint64) {
		for bit := 0; bit < 64 && len(paths) > 0; bit++ {
			if word>>bit&1 == 0 {
				kept = append(kept, paths[0])
			}
			paths = paths[1:]
		}
	}
	for len(bitmap) > 0 {
		header := bitmap[0]
		repeated := -(header & 1)
		for run := uint32(header >> 1); run > 0 && len(paths) > 0; run-- {
			apply(repeated)
		}
		end := min(1+int(header>>33), len(bitmap))
		for _, literal := range bitmap[1:end] {
			apply(literal)
		}
		bitmap = bitmap[end:]
	}
	return append(kept, paths...)
}
