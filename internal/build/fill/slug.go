package fill

import "strings"

// Slug returns the words of a text in lower case, with single hyphens between them.
// If length is above zero, the result is cut to it. With atWord, a word that would be cut in two is left out.
func Slug(text string, length int, atWord bool) string {
	isSeparator := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	slug := strings.Join(strings.FieldsFunc(strings.ToLower(text), isSeparator), "-")
	if length <= 0 || len(slug) <= length {
		return slug
	}
	if end := strings.LastIndexByte(slug[:length+1], '-'); atWord && end > 0 {
		length = end
	}
	return slug[:length]
}
