// Package shell quotes words for the shell commands that findings suggest.
package shell

import (
	"path/filepath"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

var plainWord = lazy.Regexp(`^[\w./@+:][\w./@+:=,-]*$`)

// Quote is QuoteText for a path, which it writes with forward slashes.
func Quote(path string) string { return QuoteText(filepath.ToSlash(path)) }

// QuoteText makes text a single word of a POSIX shell. It adds quotes only if they are needed.
func QuoteText(text string) string {
	if plainWord().MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
