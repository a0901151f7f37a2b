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
	// whole says that nothing of the document is known to be public.
	whole bool
	// parts are the secret ones, in the order of the text.
	parts []part
	// named has the values that are named like a password, in order.
	named func() []stretch
	// holders remembers the answers of holdsSecrets for Words, since each may take a search of a large mapping.
	holders lazy.Map[*yaml.Node, bool]
}

// part is a node that holds secrets, and the stretch of text up to the next node, with any comments in it.
type part struct {
	node     *yaml.Node
	from, to int
}

var (
	// embedded finds a Secret within a text value, such as an inline patch.
	embedded   = lazy.Regexp(`(?im)(^|[{,])[\s"'-]*(kind["']?:\s*["']?secret\b|stringData["']?:)|path["']?:\s*["']?/(string)?data\b`)
	secretKind = lazy.Regexp(`kind["']?:\s*["']?Secret\b`)
	valuesKey  = lazy.Regexp(`\b(data|stringData)["']?:`)
	kindKey    = lazy.Regexp(`(?i)\bkind["']?\s*:`)
	versionKey = lazy.Regexp(`(?i)\bapiVersion["']?\s*:`)
)

// Read examines a document's tree, which must not be an edited one.
func Read(tree *yamltext.Tree) *Text {
	text := &Text{tree: tree}
	text.named = sync.OnceValue(text.findNamed)
	body, source := tree.Document.Body(), tree.Document.Source
	isKustomization := slices.Contains(manifest.KustomizationNames, filepath.Base(source.Name)) && tree.Document.Start() == 0
	switch {
	case tree.IsBroken():
		saysWhatItIs := isKustomization || kindKey().Match(body) && versionKey().Match(body)
		text.whole = MayBeIn(body) || !saysWhatItIs && mayBeCutOff(source)
	case isKustomization || yamlnode.TextAt(tree.Root, "kind") != "" && yamlnode.TextAt(tree.Root, "apiVersion") != "":
		text.findParts(tree.Root, "", 0, len(body))
		// An alias may take a value from anywhere in the document. A duplicate key hides its first
		// value from the tree, which may be a whole Secret that has lost the --- after it.
		text.whole = len(text.parts) > 0 && tree.HasAliases() || len(tree.Flaws) > 0 && MayBeIn(body)
		// The last line of a patch may have lost its indentation.
		text.whole = text.whole || len(text.parts) > 0 && isKustomization && yamlnode.Get(tree.Root, "value") != nil
	default:
		text.whole = mayBeCutOff(source)
	}
	return text
}

// mayBeCutOff reports whether a document that is no whole object may be the rest of a Secret, after a stray ---.
// In a file without any object, nothing says what the text is for.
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
		step, end := yamlnode.Step{Parent: n, Index: i}, to
		if i+1 < len(n.Content) {
			end = t.tree.SpanOf(n.Content[i+1]).From
		}
		t.findParts(step.Node(), step.Key(), t.tree.SpanOf(step.Label()).From, end)
	}
}

func (t *Text) findNamed() (named []stretch) {
	if t.tree.IsBroken() {
		return nil
	}
	for _, value := range namedValues(t.tree.Original()) {
		span := t.tree.SpanOf(value)
		named = append(named, stretch{span.From, span.To})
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
	isGenerator := yamlnode.TextAt(n, "kind") == "SecretGenerator" || len(key) > len("secretGen") && resembles(key, "secretGenerator")
	return Is(n) || isPatchOfSecret(n) || isGenerator
}

// embedsSecret spares most texts the slow search, by words that each match has.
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
func (t *Text) HoldsAny() bool { return t.whole || len(t.parts) > 0 }

// IsPublic reports whether the line on which a span starts is known to hold no secret.
func (t *Text) IsPublic(span yamltext.Span) bool {
	from, to := span.ExcerptRange()
	body := t.tree.Document.Body()
	// The parts before this one end before the line starts.
	first, _ := slices.BinarySearchFunc(t.parts, from, func(p part, from int) int { return p.to - from })
	for _, p := range t.parts[first:] {
		if p.from >= to {
			break
		}
		// A part runs up to the next node, and so takes in the indentation and the dash before that.
		if p.from+len(bytes.TrimRight(body[p.from:max(p.from, p.to)], " \t\r\n-")) > from {
			return false
		}
	}
	named := t.named()
	next, _ := slices.BinarySearchFunc(named, from+1, func(s stretch, at int) int { return s.to - at })
	return !t.whole && (next == len(named) || named[next].from >= to)
}

// Words lists the text along some steps that a message about their end must not repeat: keys that may be
// lines of a secret, and values. The steps start at object, which is in the document.
func (t *Text) Words(object *yaml.Node, steps []yamlnode.Step) (words []string) {
	inSecret, parent := t.whole || t.holdsSecrets(object, ""), ""
	if inSecret {
		for _, name := range []*yaml.Node{yamlnode.Get(object, "kind"), yamlnode.Get(object, "apiVersion"), yamlnode.Get(object, "metadata", "name"), yamlnode.Get(object, "metadata", "namespace")} {
			if isDamaged(name) {
				words = append(words, name.Value)
			}
		}
	}
	for i, step := range steps {
		if inSecret && yamlnode.IsMapping(step.Parent) && !isPublicKey(parent, step.Key(), step.Node()) {
			words = append(words, step.Key())
		}
		inSecret, parent = inSecret || t.holdsSecrets(step.Node(), step.Key()), step.Key()
		if inSecret && i == len(steps)-1 && isDamaged(step.Node()) {
			words = append(words, step.Node().Value)
		}
	}
	return words
}

// PasswordsAt lists the passwords in the scalar that some steps lead to.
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
