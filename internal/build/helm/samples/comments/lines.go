package comments

import (
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// comment is a line that holds nothing but a comment.
type comment struct {
	// margin is the column of the first #, and column that of the text. Both count from 0.
	margin, column int
	hashes         int
	text           string
}

func commentOf(line string) (_ comment, ok bool) {
	line = strings.TrimRight(strings.ReplaceAll(line, "\t", "  "), " \r\n")
	fromHash := strings.TrimLeft(line, " ")
	afterHashes := strings.TrimLeft(fromHash, "#")
	text := strings.TrimLeft(afterHashes, " ")
	c := comment{
		margin: len(line) - len(fromHash),
		column: len(line) - len(text),
		hashes: len(fromHash) - len(afterHashes),
		text:   text,
	}
	return c, c.hashes > 0
}

// indent is the line's indentation once its # is removed, along with the customary space after it.
func (c comment) indent() int { return max(c.margin, c.column-c.hashes-1) }

// alignedWith undoes what formatters do to the last line of an example: they move its # left, to the next key.
func (c comment) alignedWith(first comment) comment {
	if shift := first.margin - c.margin; shift > 0 && c.column+shift > first.column {
		c.margin += shift
		c.column += shift
	}
	return c
}

var (
	keyLine = lazy.Regexp(`^("[^"]+"|'[^']+'|\w[\w./-]*) ?:(?: +(.*))?$`)
	// label matches the words that start prose as if they were keys, as in "Note: ...".
	label = lazy.Regexp(`^([A-Z][a-z]+|(?i:refs?|references?|see|notes?|examples?|ex|e\.?g\.?|i\.?e\.?|or|` +
		`warning|todo|fixme|defaults?|important|deprecated|docs?|documentation|info|optional|required|` +
		`renovate|yaml-language-server))$`)
	sentence = lazy.Regexp(`^[^"'{\[|>#-][^#]* \(?[A-Za-z]{2,}\b|^[A-Za-z]+ [^#]`)
	dashes   = lazy.Regexp(`^(?:-(?: +|$))*`)
)

func (c comment) isItem() bool { return c.text == "-" || strings.HasPrefix(c.text, "- ") }

// parts splits the text after the dashes of any items. The key is "" if there is none.
func (c comment) parts() (key, value string) {
	text := c.text[len(dashes().FindString(c.text)):]
	if match := keyLine().FindStringSubmatch(text); match != nil {
		return match[1], match[2]
	}
	return "", text
}

// isEntry reports whether the line has the form of a key or an item, and is no link.
func (c comment) isEntry() bool {
	key, value := c.parts()
	isLink := label().MatchString(key) && strings.HasPrefix(value, "http")
	return c.isItem() || key != "" && !isLink
}

// startsExample is stricter than isEntry, since prose may also have a label or bullets.
func (c comment) startsExample() bool {
	key, value := c.parts()
	return c.isEntry() && !label().MatchString(key) && !sentence().MatchString(value)
}

// awaitsValue reports whether the lines below may hold the line's value. Authors often leave a {} or [] above those.
func (c comment) awaitsValue() bool {
	_, value := c.parts()
	return value == "" || value == "{}" || value == "[]" || value[0] == '#' || value[0] == '&'
}

// valueMargin is the column that a further line must be indented beyond to continue this line's value.
func (c comment) valueMargin() int {
	if key, _ := c.parts(); key != "" {
		return c.column + len(dashes().FindString(c.text))
	}
	return c.column
}
