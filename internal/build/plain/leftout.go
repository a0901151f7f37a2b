package plain

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// leftOut has a finding if a file that is not taken has objects for a cluster all the same.
func leftOut(source *yamltext.Source) []finding.Finding {
	if !bytes.Contains(source.Text, []byte("metadata")) {
		return nil
	}
	var flaw, object *yamltext.Span
	cause, help := "it is a template or a tool's file", "run it through its own tool first"
	for _, document := range source.Documents() {
		tree := document.Parse()
		if flaw == nil && tree.Root == nil && len(tree.Flaws) > 0 {
			flaw = &tree.Flaws[0].Span
			cause, help = "it is a template, or has a fault near this line", "run it through its own tool first, or correct it"
		}
		if object != nil || !hasObjects(tree) || isForTool(document.Body()) {
			continue
		}
		start := tree.FirstSpan()
		object = &start
		if flaw == nil && yamlnode.IsList(tree.Root) {
			cause, help = "they are in a bare list", "make them the items of a v1 List"
		}
	}
	if object == nil {
		return nil
	}
	f := finding.New(finding.LeftOut, "the output would lack the objects of this file: %s", cause)
	return []finding.Finding{f.WithHelp(help + ", or leave it out with --exclude").In(finding.PlaceOf(*cmp.Or(flaw, object)))}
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
	if name == "Chart.yaml" || isValues || slices.Contains(manifest.KustomizationNames, name) {
		return true
	}
	// A report in another format may quote an object, and would pass for a broken one.
	mayBeBroken := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
	return slices.ContainsFunc(source.Documents(), func(document *yamltext.Document) bool {
		tree := document.Parse()
		isTyped := yamlnode.Get(tree.Root, "apiVersion") != nil && yamlnode.Get(tree.Root, "kind") != nil
		return isTyped || hasObjects(tree) && (tree.Root != nil || mayBeBroken) || manifest.IsJSONPatch(tree.Root)
	})
}
