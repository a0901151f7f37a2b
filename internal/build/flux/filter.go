package flux

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// filtered returns an input as source-controller packs it:
// without symbolic links, and without the files that the source's patterns leave out.
func (t *tree) filtered(input *load.Input) *load.Input {
	isCopied := yamlnode.TextAt(t.spec(), "layerSelector", "operation") == "copy"
	if isCopied || t.Top() == "" {
		return input
	}
	// Sources without their own ignore or sparseCheckout share one filter, whichever cluster they are in.
	type filterKey struct {
		top, kind      string
		ignore, sparse *yaml.Node
		// including is nil for a tree without includes.
		including *tree
	}
	key := filterKey{top: t.Top(), kind: t.kind, ignore: t.known("ignore"), sparse: t.known("sparseCheckout")}
	if t.includes != nil {
		key.including = t
	}
	if key.ignore != yamlnode.Get(t.spec(), "ignore") {
		return input // ignore has a variable, and a pattern that is not known may negate any other
	}
	return load.Filtered(input, key, func() files.Filter { return t.filter(input) })
}

// known returns a field of the source's spec. It returns nil if any part of the field is a placeholder.
func (t *tree) known(field string) *yaml.Node {
	value := yamlnode.Get(t.spec(), field)
	if value == nil || slices.ContainsFunc(yamlnode.Texts(value), t.target.HasPlaceholder) {
		return nil
	}
	return value
}

func (t *tree) filter(input *load.Input) files.Filter {
	isCheckedOut := func(below string) bool { return t.isInSparseCheckout(below) || t.includeAt(below) != nil }
	ignored := newIgnorer(input, t.Top(), t.ownPatterns(), isCheckedOut)
	notCheckedOut := &files.Omission{Reason: func() string {
		location := t.target.LocationOf(t.known("sparseCheckout"))
		return fmt.Sprintf("the sparseCheckout at %s leaves it out", location)
	}}
	filter := files.Filter{Top: t.Top()}
	filter.Omits = func(below string, isFolder bool) *files.Omission {
		if included := t.includeAt(below); included != nil && included.tree == nil {
			return included.omission()
		}
		if !isCheckedOut(below) {
			return notCheckedOut
		}
		return ignored.omits(below, isFolder)
	}
	if t.kind == "GitRepository" { // an artifact may have been pushed with its links resolved
		filter.OmitsLink = func(below string) *files.Omission {
			reason := func() string { return fmt.Sprintf("%s is a symbolic link, and Flux leaves those out", below) }
			return cmp.Or(filter.Omits(below, false), &files.Omission{Reason: reason, IsLink: true})
		}
	}
	if !t.IsPulled() { // the cache may lie in the work tree, and has the remote bases and charts
		filter.IsExempt = func(real string) bool { return input.Cache.Contains(input.Files, real) }
	}
	return filter
}

// ownPatterns parses the source's ignore field.
func (t *tree) ownPatterns() []pattern {
	ignore := t.known("ignore")
	return patternsIn(yamlnode.Text(ignore), ".", func(from, to int) string {
		return locateInValue(t.cluster.Input.Files, t.target.LocationOf(ignore), ignore.Value, from, to).String()
	})
}

// isInSparseCheckout treats each entry as a prefix of paths, as go-git does. So "apps" also includes apps-old.
func (t *tree) isInSparseCheckout(below string) bool {
	entries := yamlnode.Items(t.known("sparseCheckout"))
	return len(entries) == 0 || slices.ContainsFunc(entries, func(entry *yaml.Node) bool {
		return strings.HasPrefix(below, strings.TrimPrefix(yamlnode.Text(entry), "./"))
	})
}

// missingSparseFolder returns an entry of sparseCheckout that names nothing, or nil.
// Flux fails the whole source for such an entry.
func (t *tree) missingSparseFolder() *yaml.Node {
	for _, entry := range yamlnode.Items(t.known("sparseCheckout")) {
		if t.Path(yamlnode.Text(entry)) == "" {
			return entry
		}
	}
	return nil
}

// cleanBelow makes a path relative to a top folder, which it cannot leave. The top folder itself is ".".
func cleanBelow(text string) string { return path.Join(".", path.Clean("/"+text)) }
