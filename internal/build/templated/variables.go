package templated

import (
	"bytes"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

var (
	variable     = lazy.Regexp(`\$\{[^{}\n]*\}`)
	variableLine = lazy.Regexp(`(?m)^[ \t]*\$(\{[^{}\n]*\}|\w+)[ \t]*\r?$`)
)

// BrokenByVariable finds the fault in a file that envsubst's variables alone keep from being YAML.
func BrokenByVariable(source *yamltext.Source) (at yamltext.Span, found bool) {
	if !bytes.Contains(source.Text, []byte("$")) {
		return at, false
	}
	if at, found = firstFlaw(source); !found {
		return at, false
	}
	filled := variable().ReplaceAllLiteral(variableLine().ReplaceAllLiteral(source.Text, nil), []byte("x"))
	_, staysBroken := firstFlaw(yamltext.NewText(source.Name, filled))
	return at, !staysBroken
}

func firstFlaw(source *yamltext.Source) (at yamltext.Span, found bool) {
	for _, document := range source.Documents() {
		if tree := document.Parse(); tree.IsBroken() {
			return tree.Flaws[0].Span, true
		}
	}
	return at, false
}
