package plain

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/templated"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// beforeKey is the start of a line, a comma, or any part of a line that opens with a brace, since a comma may be what it lacks.
const beforeKey = `(?m)(^[\s\x{a0}]*(\{(.*\W)?)?|,\s*)`

var (
	apiVersionKey = lazy.Regexp(beforeKey + `["']?apiVersion["']?\s*:`)
	kindKey       = lazy.Regexp(beforeKey + `["']?kind["']?\s*:`)
)

// HoldsManifests tells a file of Kubernetes objects, even broken ones, from the
// other YAML and JSON of a repository and from templates.
func HoldsManifests(s *yamltext.Source) bool {
	found, sign := findObjects(s)
	return found && sign.IsOfManifest()
}

// findObjects reports whether a file has objects, even broken ones, and whether it is a template of them.
func findObjects(s *yamltext.Source) (found bool, sign templated.Sign) {
	startsLine := func(key string) bool {
		return bytes.HasPrefix(s.Text, []byte(key)) || bytes.Contains(s.Text, []byte("\n"+key))
	}
	switch {
	case !yamltext.MayBeTemplate(s.Text) && startsLine("apiVersion:") && startsLine("kind:") && startsLine("metadata:"):
		return true, templated.None
	case !bytes.Contains(s.Text, []byte("kind")) && !bytes.Contains(s.Text, []byte("apiVersion")):
		return false, templated.None
	}
	for _, document := range s.Documents() {
		// Once an object is found, only a document that may be a template can change the answer.
		if found && (sign == templated.Template || !yamltext.MayBeTemplate(document.Body())) {
			continue
		}
		tree := document.Parse()
		found = found || isBrokenObject(tree) || looksLikeObject(tree.Root)
		sign = max(sign, templated.SignOf(tree))
	}
	return found, sign
}

// isBrokenObject reports whether a document cannot be read, but has the keys of an object.
func isBrokenObject(tree *yamltext.Tree) bool {
	body := tree.Document.Body()
	return tree.IsBroken() && apiVersionKey().Match(body) && kindKey().Match(body)
}

// looksLikeObject lets one key be missing or misspelt. The configurations of
// kind, Skaffold and kubeadm have apiVersion and kind, but no metadata.
func looksLikeObject(n *yaml.Node) bool {
	kind, hasVersion := yamlnode.TextAt(n, "kind"), yamlnode.Get(n, "apiVersion") != nil
	if yamlnode.Get(n, "metadata") != nil || yamlnode.Get(n, "items") != nil && hasVersion {
		return hasVersion || manifest.IsBuiltInKind(kind) || kind != "" && yamlnode.Get(n, "spec") != nil
	}
	return hasVersion && manifest.IsBuiltInKind(kind)
}

// IsForCluster is HoldsManifests, but false for the configuration of a tool.
func IsForCluster(s *yamltext.Source) bool { return HoldsManifests(s) && !isForTool(s.Text) }

// IsTemplate reports whether a file is a Go, Jinja or ytt template.
func IsTemplate(s *yamltext.Source) bool {
	isTemplate := func(document *yamltext.Document) bool {
		return yamltext.MayBeTemplate(document.Body()) && templated.SignOf(document.Parse()) != templated.None
	}
	return isYTT(s) || slices.ContainsFunc(s.Documents(), isTemplate)
}
