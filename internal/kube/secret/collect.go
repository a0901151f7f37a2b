package secret

import (
	"encoding/base64"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// passwordsIn lists what findPasswords finds in a text, both as it is written and unescaped.
func passwordsIn(text string) (passwords []string) {
	for _, d := range decodingsOf(text, false) {
		for _, r := range findPasswords(d.text, inData) {
			passwords = append(passwords, d.text[r.from:r.to])
		}
	}
	return passwords
}

// PasswordsWithin lists the passwords inside a secret address or configuration.
func PasswordsWithin(text string) []string {
	passwords := passwordsIn(text)
	for _, password := range passwords {
		// The line may go on with other settings, as in password=a host=b.
		if first := password[:endAt(password, 0, " ,;&")]; first != "" && strings.Contains(password[len(first):], "=") {
			passwords = append(passwords, first)
		}
	}
	if strings.Contains(text, "@") {
		for _, match := range beforeHost().FindAllStringSubmatch(text, -1) {
			passwords = append(passwords, match[1])
		}
	}
	return passwords
}

// NamedPasswords lists the values below a node that are named like a password.
// It also searches multi-line strings, such as inline Helm values.
func NamedPasswords(root *yaml.Node) (passwords []string) {
	for _, n := range namedValues(root) {
		passwords = append(passwords, n.Value)
	}
	for _, text := range yamlnode.Texts(root) {
		if strings.Contains(text, "\n") {
			passwords = append(passwords, passwordsIn(text)...)
		}
	}
	return passwords
}

// Data lists the values of a Secret, both as they are written and decoded.
func Data(secret *yaml.Node) (texts []string) {
	for _, n := range DataNodes(secret) {
		texts = append(texts, withDecoded(n.Value)...)
	}
	return texts
}

// DataNodes lists the scalars of a Secret's data that are not empty.
func DataNodes(secret *yaml.Node) (values []*yaml.Node) {
	for _, field := range dataFields {
		values = appendScalars(values, yamlnode.Get(secret, field))
	}
	return values
}

var dataFields = []string{"data", "stringData"}

func withDecoded(text string) []string {
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
		return []string{text, string(decoded)}
	}
	return []string{text}
}

// secretCarrierKinds are Secret, and the kinds that pass values to a chart or a template,
// which may put them into Secrets.
var secretCarrierKinds = []string{
	"Secret", "HelmRelease", "Application", "ApplicationSet", "ResourceSet", "ResourceSetInputProvider",
}

// Passwords returns the secret values in some documents that look like a password, or are named like one.
// It keeps no parsed tree.
func Passwords(documents []*yamltext.Document) *Set {
	set := &Set{}
	common := CommonWords(documents)
	for _, password := range slices.Concat(parallel.Map(documents, passwordsOf)...) {
		switch password = strings.TrimSpace(password); {
		case !MayBePassword(password) || common(password):
		case len(password) < MinMaskedLength || len(password) > shortestPassword || LooksLikePassword(password):
			set.Add(password)
		default:
			set.AddWords(password)
		}
	}
	return set
}

func passwordsOf(document *yamltext.Document) (passwords []string) {
	if !slices.ContainsFunc(secretCarrierKinds, document.Mentions) {
		return nil
	}
	for _, o := range manifest.Parse(document).Objects {
		if Is(o.Node) {
			passwords = append(passwords, passwordsOfSecret(o.Node)...)
		} else if slices.Contains(secretCarrierKinds, o.Kind) {
			passwords = append(passwords, NamedPasswords(o.Get("spec"))...)
		}
	}
	return passwords
}

// passwordsOfSecret lists the passwords in a Secret, including those inside longer values, which may be copied alone.
func passwordsOfSecret(secret *yaml.Node) (passwords []string) {
	for _, field := range dataFields {
		for key, value := range yamlnode.Entries(yamlnode.Get(secret, field)) {
			// A value of many lines is a configuration, most of which is ordinary.
			texts := withDecoded(yamlnode.Text(value))
			if HasSecretWord(key) && len(Lines(texts[len(texts)-1])) < 2 {
				passwords = append(passwords, texts...)
			}
		}
	}
	for _, text := range Data(secret) {
		for _, line := range Lines(text) {
			if LooksLikePassword(line) {
				passwords = append(passwords, line)
			}
		}
		if strings.ContainsAny(strings.TrimRight(text, "="), ":=") { // avoids the slow search for base64
			passwords = append(passwords, PasswordsWithin(text)...)
		}
	}
	return passwords
}
