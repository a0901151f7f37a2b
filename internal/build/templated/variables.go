package templated

import (
	"bytes"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

var (
	variable     = lazy.Regexp(`\$\{[^{}\n]*\}`)
	variableLine = lazy.Regexp(`(?m)^[ \t]*\$(\{[^{}\n]*\}|\w+)[ \t]*\r?$`)
)

// NeedsVariables reports whether a document is broken, but would be valid YAML with envsubst's variables filled in.
func NeedsVariables(document *yamltext.Document) bool {
	text := document.Body()
	if !bytes.Contains(text, []byte("$")) || !isBroken(document) {
		return false
	}
	filled := variable().ReplaceAllLiteral(variableLine().ReplaceAllLiteral(text, nil), []byte("x"))
	return !slices.ContainsFunc(yamltext.NewText("", filled).Documents(), isBroken)
}

func isBroken(document *yamltext.Document) bool { return document.Parse().IsBroken() }
