package gitrepo

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// LFSPointer is what Git LFS commits in place of a file. It is the SHA-256 of the file, in hexadecimal.
type LFSPointer string

var lfsPointer = lazy.Regexp(`^version https://git-lfs\.github\.com/spec/v1\r?\n` +
	`(?:ext-.*\n)*` +
	`oid sha256:([0-9a-f]{64})\r?\n`)

// ParseLFSPointer returns "" if text is not a pointer file.
func ParseLFSPointer(text []byte) LFSPointer {
	if !bytes.HasPrefix(text, []byte("version https://")) {
		return ""
	}
	if match := lfsPointer().FindSubmatch(text); match != nil {
		return LFSPointer(match[1])
	}
	return ""
}

// Matches reports whether content has the pointer's hash.
func (p LFSPointer) Matches(content []byte) bool {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:]) == string(p)
}

// LFSFile returns the path at which Git LFS stores a pointer's content once it has fetched it.
func (r *Repository) LFSFile(p LFSPointer) string {
	common := commonFolderOf(r.gitFolder)
	storage := pathFrom(common, cmp.Or(settingsIn(common).Section("lfs").Option("storage"), "lfs"))
	return filepath.Join(storage, "objects", string(p[:2]), string(p[2:4]), string(p))
}
