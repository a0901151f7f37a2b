package plain

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// ifItHasObjects has a finding if a file that is not taken has objects for a cluster all the same.
func ifItHasObjects(source *yamltext.Source, rule *finding.Rule, consequence string) []finding.Finding {
	if !bytes.Contains(source.Text, []byte("metadata")) {
		return nil
	}
	broken, withObjects := inspect(source)
	if withObjects == nil {
		return nil
	}
	return []finding.Finding{whyUnread(rule, consequence, broken, withObjects)}
}

// inspect gives the first document that cannot be read, and the first with objects for a cluster. Either may be nil.
func inspect(source *yamltext.Source) (broken, withObjects *yamltext.Tree) {
	for _, document := range source.Documents() {
		tree := document.Parse()
		if broken == nil && tree.IsBroken() {
			broken = tree
		}
		if withObjects == nil && hasObjects(tree) && !isForTool(document.Body()) {
			withObjects = tree
		}
	}
	return broken, withObjects
}

// whyUnread says what follows from passing over a file, and why that was done. It takes what inspect found.
func whyUnread(rule *finding.Rule, consequence string, broken, withObjects *yamltext.Tree) finding.Finding {
	report := func(at yamltext.Span, cause, help string) finding.Finding {
		return finding.New(rule, "%s: %s", consequence, cause).WithHelp(help + ", or leave it out with --exclude").In(finding.LocationOf(at))
	}
	switch {
	case broken != nil:
		return report(broken.Flaws[0].Span, "it is a template, or has a fault near this line", "run it through its own tool first, or correct it")
	case yamlnode.IsList(withObjects.Root):
		return report(withObjects.FirstSpan(), "they are in a bare list", "make them the items of a v1 List")
	}
	return report(withObjects.FirstSpan(), "it is a template or a tool's file", "run it through its own tool first")
}

func hasObjects(tree *yamltext.Tree) bool {
	isWhole := func(n *yaml.Node) bool {
		return yamlnode.Get(n, "apiVersion") != nil && yamlnode.Get(n, "kind") != nil && looksLikeObject(n)
	}
	return isBrokenObject(tree) || looksLikeObject(tree.Root) || slices.ContainsFunc(yamlnode.Items(tree.Root), isWhole)
}

// IsManifest reports whether a file has objects, a template of them, a kustomization, a patch or a chart's values, and so is no report.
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
		isTyped := yamlnode.Get(tree.Root, "apiVersion") != nil && yamlnode.Get(tree.Root, "kind") != nil
		return isTyped || hasObjects(tree) && (tree.Root != nil || mayBeBroken) || manifest.IsJSONPatch(tree.Root)
	})
}
