package reftable

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// contextSize is how many bytes on each side of a word are read to decide what it means.
const contextSize = 160

// readContext decides what a word that equals a namespace's name refers to, from the text around it.
// The kind is empty if the word is not that namespace.
func readContext(label, before, after string) (kind schema.GroupKind, name string) {
	continues := strings.HasPrefix(after, ".") && firstWord(after[1:]) != ""
	isDomain := continues && firstWord(after[1:]) == "svc"
	service := lastWord(strings.TrimSuffix(before, "."))
	switch {
	case strings.HasSuffix(before, "system:serviceaccount:"):
		return ServiceAccount, firstName(strings.TrimPrefix(after, ":"))
	case strings.HasSuffix(before, "system:serviceaccounts:"):
		return ServiceAccount, ""
	case strings.HasSuffix(before, "/ns/") && strings.HasPrefix(after, "/sa/"):
		return ServiceAccount, firstName(strings.TrimPrefix(after, "/sa/"))
	case strings.HasSuffix(before, ".") && service != "" && (!continues || isDomain):
		return Service, service
	case isDomain:
		return Namespace, "" // A search domain, or a host name whose start is a wildcard or a variable.
	case strings.HasSuffix(before, "."), continues:
	case strings.HasPrefix(after, "/"):
		// Within a longer path, or at the start of an image, it is not NAMESPACE/NAME.
		name := firstName(after[1:])
		rest := after[1+len(name):]
		inLongerPath := strings.HasSuffix(before, "/") || strings.HasPrefix(rest, "/")
		if name != "" && !inLongerPath && !strings.Contains(strings.ToLower(label), "image") {
			return AnyKind, name
		}
	case isNamespaceValue(label, before, after):
		return Namespace, ""
	}
	return schema.GroupKind{}, ""
}

var (
	// namespaceKey matches the text before a value that is a namespace.
	namespaceKey = lazy.Regexp(`(?i)(?:` +
		`(?:namespace[\w-]*|(?:^|[^a-z])ns)["']?\s*(?:[=!]~|[=!:]?=|:)|` + // a key or an operand, and an operator
		`(?:^|\s)(?:-n|-[\w.-]*namespace[\w-]*)[= ])` + // or a flag
		`[\s\["']*(?:[\w-]+["']?\s*[,|]\s*["']?)*$`) // then any earlier items of a list
	// labelOperand is a CEL comparison with a label or an annotation, whose value may be any word.
	labelOperand = lazy.Regexp(`(?:labels|annotations)\S*\s*(?:[=!]=|in\b[^)&|]*)\s*["']$`)
)

// isNamespaceValue reports whether a word is the value of a key, a flag or an operand that is about namespaces.
func isNamespaceValue(label, before, after string) bool {
	if isExpression(label) {
		return isNamespaceInCEL(before, after)
	}
	context := label + "=" + before
	// The pattern is slow, so first look for the words that every match contains.
	lower := strings.ToLower(context)
	mayMatch := strings.Contains(lower, "namespace") || strings.Contains(lower, "ns") || strings.Contains(lower, "-n")
	return mayMatch && namespaceKey().MatchString(context)
}

func isNamespaceInCEL(before, after string) bool {
	isQuoted := func(quote string) bool { return strings.HasSuffix(before, quote) && strings.HasPrefix(after, quote) }
	if !isQuoted(`"`) && !isQuoted(`'`) {
		return false
	}
	if operand := labelOperand().FindString(before); operand != "" {
		return strings.Contains(operand, nameLabel)
	}
	// A list of names may be a variable of its own, which another expression compares with the namespace.
	isList := strings.HasPrefix(strings.TrimSpace(before), "[")
	return isList || strings.Contains(strings.ToLower(before+after), "namespace")
}

func isOutsideWord(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
}

func firstWord(text string) string {
	if end := strings.IndexFunc(text, isOutsideWord); end >= 0 {
		return text[:end]
	}
	return text
}

func lastWord(text string) string {
	return text[len(strings.TrimRightFunc(text, func(r rune) bool { return !isOutsideWord(r) })):]
}

// firstName is like firstWord for an object's name, which may contain dots.
func firstName(text string) string {
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return r == '.' || !isOutsideWord(r) })
	return strings.TrimRight(text[:len(text)-len(rest)], ".")
}
