package report

import (
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/visible"
)

// plain keeps users' text from moving the cursor, starting a line or changing direction.
func plain(text string) string { return visible.Text(text) }

// plainKeeping is plain for where one control character does no harm, such as a line break in XML.
func plainKeeping(character, text string) string {
	parts := strings.Split(text, character)
	for i, part := range parts {
		parts[i] = plain(part)
	}
	return strings.Join(parts, character)
}

// code makes text a Markdown code span. Backslashes would not do: GitHub
// finds mentions and issue numbers after it has removed them, but never in code.
func code(text string) string {
	text = plain(text)
	// Markdown drops one space from each end, which keeps the text apart from the backticks.
	if text == "" || strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	ticks := ticksAround(text)
	return ticks + text + ticks
}

// ticksAround gives a run of backticks that is longer than any in text, which thus cannot close it.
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

// prose makes a message Markdown that reads as a sentence. Messages quote
// users' text anywhere, so all but their ordinary words become code.
func prose(message string) string {
	return phrase().ReplaceAllStringFunc(strings.TrimSpace(plain(message)), func(text string) string {
		word := strings.TrimRight(text, ",.:;?")
		switch {
		case word == "":
			return code(text)
		case ordinaryWord().MatchString(word):
			return text
		}
		return code(word) + text[len(word):]
	})
}
