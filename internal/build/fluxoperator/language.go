package fluxoperator

import (
	"os"
	"strings"
	"text/template"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// language has the functions of slim-sprig, which are sprig's without those that need other libraries.
var language = templates.Language{
	Left:  "<<",
	Right: ">>",
	Dot:   "inputs",
	Adds:  []string{"toYaml", "getHostByName"},
	Lacks: strings.Fields(`
		abbrev abbrevboth camelcase initials kebabcase nospace snakecase swapcase untitle wrap wrapWith
		add1f addf divf mulf subf semver semverCompare
		deepCopy merge mergeOverwrite mustDeepCopy mustMerge mustMergeOverwrite
		randAlpha randAlphaNum randAscii randBytes randNumeric shuffle uuidv4
		bcrypt buildCustomCert decryptAES derivePassword encryptAES htpasswd sha512sum
		genCA genCAWithKey genPrivateKey
		genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey`),
}

func slugify(text string) string { return fill.Slug(text, validation.LabelValueMaxLength, true) }

// newFiller returns a filler that fails on a missing key. A template must read an optional input with get.
func (s *set) newFiller() *templates.Filler {
	// The operator's environment is not known, and Slipway's own is never read.
	env := func(name string) string {
		s.extra.HasPlaceholders = true
		return "${" + name + "}"
	}
	functions := template.FuncMap{
		"slugify":   slugify,
		"env":       env,
		"expandenv": func(text string) string { return os.Expand(text, env) },
	}
	return templates.NewFiller(s.cluster.Input.Context, functions, "missingkey=error").In(language)
}
