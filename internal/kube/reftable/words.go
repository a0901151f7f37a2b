package reftable

import (
	"regexp"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// reach is how many bytes on each side of a word are read for its meaning.
const reach = 160

// readContext tells what a namespace's name stands for from the text around it. The kind is empty for a word that is only spelt the same.
func readContext(label, before, after string) (kind schema.GroupKind, name string) {
	goesOn := strings.HasPrefix(after, ".") && firstWord(after[1:]) != ""
	isDomain := goesOn && firstWord(after[1:]) == "svc"
	service := lastWord(strings.TrimSuffix(before, "."))
	switch {
	case strings.HasSuffix(before, "system:serviceaccount:"):
		return ServiceAccount, firstName(strings.TrimPrefix(after, ":"))
	case strings.HasSuffix(before, "system:serviceaccounts:"):
		return ServiceAccount, ""
	case strings.HasSuffix(before, "/ns/") && strings.HasPrefix(after, "/sa/"):
		return ServiceAccount, firstName(strings.TrimPrefix(after, "/sa/"))
	case strings.HasSuffix(before, ".") && service != "" && (!goesOn || isDomain):
		return Service, service
	case isDomain:
		return Namespace, "" // A search domain, or a host name whose start is a wildcard or a variable.
	case strings.HasSuffix(before, "."), goesOn:
	case strings.HasPrefix(after, "/"):
		// Within a longer path, or as the start of an image, it is no NAMESPACE/NAME.
		name := firstName(after[1:])
		rest := after[1+len(name):]
		if name != "" && !strings.HasSuffix(before, "/") && !strings.HasPrefix(rest, "/") && !strings.Contains(strings.ToLower(label), "image") {
			return AnyKind, name
		}
	case isNamespaceValue(label, before, after):
		return Namespace, ""
	}
	return schema.GroupKind{}, ""
}

var (
	// namespaceKey is a key, flag or operand that is about namespaces, then an operator, then any earlier items of a list.
	namespaceKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:(?:namespace[\w-]*|(?:^|[^a-z])ns)["']?\s*(?:[=!]~|[=!:]?=|:)|(?:^|\s)(?:-n|-[\w.-]*namespace[\w-]*)[= ])` +
			`[\s\["']*(?:[\w-]+["']?\s*[,|]\s*["']?)*$`)
	})
	// labelOperand is a CEL comparison with a label or an annotation, whose value may be any word.
	labelOperand = lazy.Regexp(`(?:labels|annotations)\S*\s*(?:[=!]=|in\b[^)&|]*)\s*["']$`)
)

func isNamespaceValue(label, before, after string) bool {
	if !isExpression(label) {
		context := label + "=" + before
		// The pattern is slow, and most words that are only spelt the same have none of its keys before them.
		lower := strings.ToLower(context)
		mayMatch := strings.Contains(lower, "namespace") || strings.Contains(lower, "ns") || strings.Contains(lower, "-n")
		return mayMatch && namespaceKey().MatchString(context)
	}
	isLiteral := before != "" && after != "" && before[len(before)-1] == after[0] && strings.ContainsAny(after[:1], `"'`)
	if operand := labelOperand().FindString(before); operand != "" {
		return isLiteral && strings.Contains(operand, nameLabel)
	}
	// A list of names may be a variable of its own, which another expression compares with the namespace.
	return isLiteral && (strings.Contains(strings.ToLower(before+after), "namespace") || strings.HasPrefix(strings.TrimSpace(before), "["))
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

// firstName is firstWord for an object's name, which may have dots.
func firstName(text string) string {
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return r == '.' || !isOutsideWord(r) })
	return strings.TrimRight(text[:len(text)-len(rest)], ".")
}
