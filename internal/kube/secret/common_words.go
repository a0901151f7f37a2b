package secret

import (
	"bytes"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// CommonWords returns a test for a password that is also a word of a name or an image in the documents,
// such as postgres. Masking it everywhere would spoil a report, and give the password away.
// So it is hidden only where it is used as a password.
func CommonWords(documents []*yamltext.Document) (isCommon func(password string) bool) {
	words := sync.OnceValue(func() map[string]bool { return wordsOfNames(documents) })
	return func(password string) bool { return !LooksLikePassword(password) && words()[password] }
}

// nameWithKey matches the key name, namespace or image, and captures its value.
var nameWithKey = lazy.Regexp(`^(?:name|namespace|image)"?: *["']?([\w./-]+)`)

// wordsOfNames collects the words of all names and images. It searches the text, since parsing would be much slower.
func wordsOfNames(documents []*yamltext.Document) map[string]bool {
	words := map[string]bool{"password": true, "secret": true, "token": true} // these name the keys of Secrets
	isSeparator := func(r rune) bool { return r == '-' || r == '.' || r == '/' }
	for _, document := range documents {
		for _, name := range append(valuesOf("name", document.Body()), valuesOf("image", document.Body())...) {
			words[name] = true
			for word := range strings.FieldsFuncSeq(name, isSeparator) {
				words[word] = true
			}
		}
	}
	return words
}

// valuesOf lists the names that follow a key in a text. The key "name" also finds namespaces.
func valuesOf(key string, text []byte) (values []string) {
	for at := 0; ; at += len(key) {
		next := bytes.Index(text[at:], []byte(key))
		if next < 0 {
			return values
		}
		at += next
		if at > 0 && isInKey(text[at-1]) {
			continue
		}
		if match := nameWithKey().FindSubmatch(text[at:]); match != nil {
			values = append(values, string(match[1]))
		}
	}
}
