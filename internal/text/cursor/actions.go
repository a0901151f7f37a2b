package cursor

import (
	"bytes"
	"unicode"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

var (
	actionOpen  = []byte("{{")
	actionClose = []byte("}}")

	// onlyActions matches a word made only of template actions, which may print nothing or whole lines.
	onlyActions = lazy.Regexp(`^(?s:\{\{(?:[^}]|\}[^}])*(?:\}\}\s*|$))+$`)
)

// actionEnd returns the end of the action that begins at start. An unclosed action ends with its line.
func actionEnd(text []byte, start int) (end int, isClosed bool) {
	inside := text[start+len(actionOpen):]
	if next := bytes.Index(inside, actionOpen); next >= 0 {
		inside = inside[:next]
	}
	if i := bytes.Index(inside, actionClose); i >= 0 {
		return start + len(actionOpen) + i + len(actionClose), true
	}
	return start + len(actionOpen) + yamltext.LineEnd(inside, 0), false
}

// chainAt returns the range of the field chain, such as .Values.image, around an offset within an action.
func chainAt(text []byte, offset int) (start, end int, ok bool) {
	open := bytes.LastIndex(text[:offset], actionOpen)
	if open < 0 {
		return 0, 0, false
	}
	if end, isClosed := actionEnd(text, open); offset > end || offset == end && isClosed {
		return 0, 0, false
	}
	isInChain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '.' || r == '$'
	}
	start = len(bytes.TrimRightFunc(text[:offset], isInChain))
	end = len(text) - len(bytes.TrimLeftFunc(text[offset:], isInChain))
	return start, end, true
}
