//go:build !unix

package rewrite

import (
	"io/fs"
	"os"
)

func isLinked(fs.FileInfo) bool { return false }

func keepOwner(*os.File, fs.FileInfo) {}
