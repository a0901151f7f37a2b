package secret

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Text says which parts of one document may be shown.
type Text struct {
	tree *yamltext.Tree
	// allSecret is set if nothing in the document is known to be public.
	allSecret bool
	// parts lists the secret parts, in the order of the text.
	parts []part
	// named returns the values that are named like a password, in order.
	named func() []byteRange
	// holders caches holdsSecrets for Words, since each call may search a large mapping.
	holders lazy.Map[*yaml.Node, bool]
}

// part is a node that holds secrets, and its text up to the next node, including any comments.
type part struct {
	node     *yaml.Node
	from, to int
}

var (
	// embedded finds a Secret within a text value, such as an inline patch.
	embedded = lazy.Regexp(`(?im)(^|[{,])[\s"'-]*(kind["']?:\s*["']?secret\b|stringData["']?:)|` +
		`path["']?:\s*["']?/(string)?data\b`)
	secretKind = lazy.Regexp(`kind["']?:\s*["']?Secret\b`)
	valuesKey  = lazy.Regexp(`\b(data|stringData)["']?:`)
	kindKey    = lazy.Regexp(`(?i)\bkind["']?\s*:`)
	versionKey = lazy.Regexp(`(?i)\bapiVersion["']?\s*:`)
)

// Read examines a document's tree, which must not be an edited one.
func Read(tree *yamltext.Tree) *Text {
	text := &Text{tree: tree}
	text.named = sync.OnceValue(text.findNamed)
	body := tree.Document.Body()
	source := tree.Document.Source
	isFirst := tree.Document.Start() == 0
	isKustomization := isFirst && slices.Contains(manifest.KustomizationNames, filepath.Base(source.Name))
	switch {
	case tree.IsBroken():
		isIdentified := isKustomization || kindKey().Match(body) && versionKey().Match(body)
		text.allSecret = MayBeIn(body) || !isIdentified && mayBeCutOff(source)
	case isKustomization, yamlnode.TextAt(tree.Root, "kind") != "" && yamlnode.TextAt(tree.Root, "apiVersion") != "":
		text.findParts(tree.Root, "", 0, len(body))
		// An alias may take a value from anywhere in the document. A duplicate key hides its first
		// value from the tree, which may be a whole Secret that has lost the --- after it.
		hasSecrets := len(text.parts) > 0
		text.allSecret = hasSecrets && tree.HasAliases() || len(tree.Flaws) > 0 && MayBeIn(body)
		// The last line of a patch may have lost its indentation.
		if hasSecrets && isKustomization && yamlnode.Get(tree.Root, "value") != nil {
			text.allSecret = true
		}
	default:
		text.allSecret = mayBeCutOff(source)
	}
	return text
}

// mayBeCutOff reports whether a document that is not a whole object may be the rest of a Secret, after a stray ---.
// That is also assumed in a file without any object, since nothing says what its text is for.
func mayBeCutOff(source *yamltext.Source) bool {
	return MayBeIn(source.Text) || !kindKey().Match(source.Text) && !versionKey().Match(source.Text)
}

func (t *Text) findParts(n *yaml.Node, key string, from, to int) {
	if holdsSecrets(n, key) {
		t.parts = append(t.parts, part{n, from, to})
		return
	}
	stride := 1
	if yamlnode.IsMapping(n) {
		stride = 2
	}
	for i := stride - 1; n != nil && i < len(n.Content); i += stride {
		step := yamlnode.Step{Parent: n, Index: i}
		end := to
		if i+1 < len(n.Content) {
			end = t.tree.SpanOf(n.Content[i+1]).From
		}
		t.findParts(step.Node(), step.Key(), t.tree.SpanOf(step.Label()).From, end)
	}
}

func (t *Text) findNamed() (named []byteRange) {
	if t.tree.IsBroken() {
		return nil
	}
	for _, value := range namedValues(t.tree.Original()) {
		span := t.tree.SpanOf(value)
		named = append(named, byteRange{span.From, span.To})
	}
	slices.SortFunc(named, byStart)
	return named
}

func holdsSecrets(n *yaml.Node, key string) bool {
	switch {
	case n == nil:
		return false
	case n.Kind == yaml.ScalarNode:
		return resembles(key, "secretGenerator") || embedsSecret(n.Value)
	}
	isGenerator := yamlnode.TextAt(n, "kind") == "SecretGenerator" ||
		len(key) > len("secretGen") && resembles(key, "secretGenerator")
	return Is(n) || isPatchOfSecret(n) || isGenerator
}

// embedsSecret reports whether a string may contain a Secret or a patch for one.
// The regular expression is slow, so it first looks for words that every match contains.
func embedsSecret(text string) bool {
	if !strings.Contains(text, ":") {
		return false
	}
	lower := strings.ToLower(text)
	return (strings.Contains(lower, "ecret") || strings.Contains(lower, "data")) && embedded().MatchString(text)
}

func (t *Text) holdsSecrets(n *yaml.Node, key string) bool {
	return t.holders.Get(n, func(n *yaml.Node) bool { return holdsSecrets(n, key) })
}

// HoldsAny reports whether some of the document may be secret.
func (t *Text) HoldsAny() bool { return t.allSecret || len(t.parts) > 0 }

// IsPublic reports whether the line on which a span starts is known to hold no secret.
func (t *Text) IsPublic(span yamltext.Span) bool {
	from, to := span.ExcerptRange()
	body := t.tree.Document.Body()
	// Skip the parts that end before the line starts.
	first, _ := slices.BinarySearchFunc(t.parts, from, func(p part, from int) int { return p.to - from })
	for _, p := range t.parts[first:] {
		if p.from >= to {
			break
		}
		// A part runs up to the next node, so the indentation and the dash before that node are trimmed.
		if p.from+len(bytes.TrimRight(body[p.from:max(p.from, p.to)], " \t\r\n-")) > from {
			return false
		}
	}
	named := t.named()
	next, _ := slices.BinarySearchFunc(named, from+1, func(r byteRange, at int) int { return r.to - at })
	return !t.allSecret && (next == len(named) || named[next].from >= to)
}

// Words lists the keys and values along a path that a message about the path's end must not repeat,
// since they may be lines of a secret. The steps start at object, which is in the document.
func (t *Text) Words(object *yaml.Node, steps []yamlnode.Step) (words []string) {
	inSecret := t.allSecret || t.holdsSecrets(object, "")
	if inSecret {
		for _, path := range [][]string{{"kind"}, {"apiVersion"}, {"metadata", "name"}, {"metadata", "namespace"}} {
			name := yamlnode.Get(object, path...)
			if hasWhitespace(name) {
				words = append(words, name.Value)
			}
		}
	}
	parent := ""
	for i, step := range steps {
		if inSecret && yamlnode.IsMapping(step.Parent) && !isPublicKey(parent, step.Key(), step.Node()) {
			words = append(words, step.Key())
		}
		inSecret = inSecret || t.holdsSecrets(step.Node(), step.Key())
		parent = step.Key()
		if inSecret && i == len(steps)-1 && hasWhitespace(step.Node()) {
			words = append(words, step.Node().Value)
		}
	}
	return words
}

// PasswordsAt lists the passwords in the scalar at the end of a path.
func PasswordsAt(steps []yamlnode.Step) []string {
	if len(steps) == 0 {
		return nil
	}
	last := steps[len(steps)-1]
	if len(passwordsAfter(last)) > 0 {
		return yamlnode.Texts(last.Node())
	}
	return passwordsIn(last.Node().Value)
}
