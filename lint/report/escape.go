package report

import (
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/visible"
)

// printable escapes whatever in users' text could move the cursor, start a line or change the writing direction.
func printable(text string) string { return visible.Text(text) }

// printableKeeping is printable, but keeps one control character that does no harm, such as a line break in XML.
func printableKeeping(character, text string) string {
	parts := strings.Split(text, character)
	for i, part := range parts {
		parts[i] = printable(part)
	}
	return strings.Join(parts, character)
}

// codeSpan makes text a Markdown code span. Backslashes would not do: GitHub
// finds mentions and issue numbers after it has removed them, but never in code.
func codeSpan(text string) string {
	text = printable(text)
	// Markdown drops one space from each end, which keeps the text apart from the backticks.
	if text == "" || strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	ticks := ticksAround(text)
	return ticks + text + ticks
}

// ticksAround returns a run of backticks that is longer than any in text, so that text cannot close it.
func ticksAround(text string) string {
	longest := 0
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return strings.Repeat("`", longest+1)
}

var (
	// phrase matches up to the next space that is not within quotes.
	phrase = lazy.Regexp("(?:\"[^\"]*\"|`[^`]*`|[^ ])+")
	// ordinaryWord matches only what has no meaning in Markdown.
	ordinaryWord = lazy.Regexp(`^\(?\pL[\pL'-]*\)?$`)
)

// prose turns a message into Markdown that reads as a sentence. A message may quote
// users' text anywhere, so everything but ordinary words becomes a code span.
func prose(message string) string {
	return phrase().ReplaceAllStringFunc(strings.TrimSpace(printable(message)), func(text string) string {
		word := strings.TrimRight(text, ",.:;?")
		switch {
		case word == "":
			return codeSpan(text)
		case ordinaryWord().MatchString(word):
			return text
		}
		return codeSpan(word) + text[len(word):]
	})
}
