package argocd

import (
	"errors"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"

	"github.com/slipway-krm/slipway/internal/build/fill"
)

// functions are the template functions that Argo CD adds to sprig's.
var functions = template.FuncMap{
	"normalize":     normalize,
	"slugify":       slugify,
	"toYaml":        toYAML,
	"fromYaml":      fromYAML[map[string]any],
	"fromYamlArray": fromYAML[[]any],
}

// normalize makes a DNS name of any text.
func normalize(text string) string {
	const maxLength = 253
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '.' {
			return r
		}
		return '-'
	}, strings.ToLower(text))
	return strings.Trim(name[:min(len(name), maxLength)], "-.")
}

// slugify takes the arguments [LENGTH [AT_WORD]] TEXT, and returns the text's words with single hyphens between them.
func slugify(args ...any) (string, error) {
	length := 50
	atWord := true
	var text string
	for i, arg := range args {
		fits := true
		switch i {
		case len(args) - 1:
			text, fits = arg.(string)
		case 0:
			length, fits = arg.(int)
		case 1:
			atWord, fits = arg.(bool)
		}
		if !fits {
			return "", errors.New("it takes a length, a boolean and a text")
		}
	}
	text = normalize(text)
	if !atWord { // it is cut before its hyphens are trimmed
		text = text[:max(0, min(length, len(text)))]
	}
	return fill.Slug(text, length, atWord), nil
}

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(text), "\n"), err
}

func fromYAML[T any](text string) (value T, err error) {
	if yaml.Unmarshal([]byte(text), &value) != nil {
		err = errors.New("the text is not YAML of that shape")
	}
	return value, err
}
