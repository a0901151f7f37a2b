// Package shell spells the commands that findings advise.
package shell

import (
	"path/filepath"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

var plainWord = lazy.Regexp(`^[\w./@+:][\w./@+:-]*$`)

// Quote makes one word of a path, as a user would type it into a shell.
func Quote(path string) string {
	path = filepath.ToSlash(path)
	if plainWord().MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
