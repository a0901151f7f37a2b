package plain

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/templated"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// beforeKey matches what may precede a key: the start of a line, a comma, or any part of a line that opens
// with a brace, since a missing comma may be the very fault of that line.
const beforeKey = `(?m)(^[\s\x{a0}]*(\{(.*\W)?)?|,\s*)`

var (
	apiVersionKey = lazy.Regexp(beforeKey + `["']?apiVersion["']?\s*:`)
	kindKey       = lazy.Regexp(beforeKey + `["']?kind["']?\s*:`)
)

// HoldsManifests reports whether a file has Kubernetes objects, even broken ones.
// It is false for the other YAML and JSON of a repository, and for templates.
func HoldsManifests(s *yamltext.Source) bool {
	found, sign := findObjects(s)
	return found && sign.IsManifest()
}

// findObjects reports whether a file has objects, even broken ones, and whether it is a template of them.
func findObjects(s *yamltext.Source) (found bool, sign templated.Sign) {
	startsLine := func(key string) bool {
		return bytes.HasPrefix(s.Text, []byte(key)) || bytes.Contains(s.Text, []byte("\n"+key))
	}
	hasObjectKeys := func() bool { return startsLine("apiVersion:") && startsLine("kind:") && startsLine("metadata:") }
	switch {
	case !yamltext.MayBeTemplate(s.Text) && hasObjectKeys():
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

// looksLikeObject reports whether a node is a Kubernetes object, even with one key missing or misspelt.
// The configurations of kind, Skaffold and kubeadm are not: they have apiVersion and kind, but no metadata.
func looksLikeObject(n *yaml.Node) bool {
	kind := yamlnode.TextAt(n, "kind")
	hasVersion := yamlnode.Get(n, "apiVersion") != nil
	if yamlnode.Get(n, "metadata") != nil || yamlnode.Get(n, "items") != nil && hasVersion {
		return hasVersion || manifest.IsBuiltInKind(kind) || kind != "" && yamlnode.Get(n, "spec") != nil
	}
	return hasVersion && manifest.IsBuiltInKind(kind)
}

// IsForCluster is like HoldsManifests, but false for the configuration of a tool.
func IsForCluster(s *yamltext.Source) bool { return HoldsManifests(s) && !isForTool(s.Text) }

// IsTemplate reports whether a file is a Go, Jinja or ytt template.
func IsTemplate(s *yamltext.Source) bool {
	isTemplate := func(document *yamltext.Document) bool {
		return yamltext.MayBeTemplate(document.Body()) && templated.SignOf(document.Parse()) != templated.None
	}
	return isYTT(s) || slices.ContainsFunc(s.Documents(), isTemplate)
}

// hasObjects reports whether a document is an object, even a broken one, or a bare list of objects.
func hasObjects(tree *yamltext.Tree) bool {
	isComplete := func(n *yaml.Node) bool { return hasTypeMeta(n) && looksLikeObject(n) }
	return isBrokenObject(tree) ||
		looksLikeObject(tree.Root) ||
		slices.ContainsFunc(yamlnode.Items(tree.Root), isComplete)
}

func hasTypeMeta(n *yaml.Node) bool {
	return yamlnode.Get(n, "apiVersion") != nil && yamlnode.Get(n, "kind") != nil
}

// IsManifest reports whether a file has objects, a template of them, a kustomization, a patch or a chart's values.
// Such a file cannot be an earlier report.
func IsManifest(path string, data []byte) bool {
	source, err := yamltext.NewSource(path, data)
	if err != nil {
		return false
	}
	name := filepath.Base(path)
	isValues := strings.HasSuffix(name, ".yaml") && strings.Contains(name, "values")
	if isValues || load.IsBuildFile(name) {
		return true
	}
	// A report in another format may quote an object, and would pass for a broken one.
	mayBeBroken := manifest.HasExtension(path)
	return slices.ContainsFunc(source.Documents(), func(document *yamltext.Document) bool {
		tree := document.Parse()
		return hasTypeMeta(tree.Root) ||
			hasObjects(tree) && (tree.Root != nil || mayBeBroken) ||
			manifest.IsJSONPatch(tree.Root)
	})
}
