package complete

import (
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/apidata"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/cursor"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// inlineValues lists the last two keys of each path at which a HelmRelease, an Application or a kustomization
// holds Helm values.
var inlineValues = []string{"spec.values", "helm.values", "helm.valuesObject", "helmCharts.valuesInline"}

// probe is a key that is inserted into a mapping of values, to see which releases receive it.
const probe = "slipwayCursor"

// valuesDepth returns how many of the steps lead to a mapping that may be a chart's values.
func (q *query) valuesDepth(steps []yamlnode.Step) (depth int, ok bool) {
	has := func(key string) bool { return yamlnode.Get(q.Root, key) != nil }
	isObject := has("apiVersion") || has("kind") && has("metadata")
	isToolFile := toolFileOf(filepath.Base(q.file), typeMeta{}) != nil
	if q.role == helm.ValuesFile || q.role == helm.NoRole && !isObject && !isToolFile {
		return 0, true
	}
	above := ""
	for i, step := range steps {
		if yamlnode.IsMapping(step.Parent) {
			if slices.Contains(inlineValues, above+"."+step.Key()) {
				return i + 1, q.role != helm.Template
			}
			above = step.Key()
		}
	}
	return 0, false
}

// valuesAt returns the schema of the values of each chart that receives the mapping at the steps. The last run may
// not show which charts those are, if the text was broken or had no values yet. Then the units are built again,
// from repaired text with the probe in it.
func (q *query) valuesAt(steps []yamlnode.Step) []*apidata.Definition {
	path := yamlnode.PathOf(steps)
	leaf := q.firstLeaf(nodeAt(q.Root, path))
	if found, ok := q.receivingCharts(helm.ReleasesOf(q.Units), path, leaf); ok {
		return found
	}
	if len(path) == 0 && !q.mayBeValuesFile() {
		return nil
	}
	root := yamlnode.Copy(q.Root)
	values := nodeAt(root, path)
	if !yamlnode.IsMapping(values) {
		*values = *yamlnode.NewMapping()
	}
	yamlnode.Set(values, probe, yamlnode.NewInt(1))
	text := q.Repair(root)
	*values = *yamlnode.NewString(probe) // which chart gets them does not depend on what they are
	run := q.RunWith(text, q.Repair(root))
	found, _ := q.receivingCharts(helm.ReleasesOf(run.Units), path, yamlnode.Path{{Key: probe}})
	return found
}

// mayBeValuesFile is false for the YAML of other tools, which is not worth a build.
func (q *query) mayBeValuesFile() bool {
	readsFile := func(u *unit.Unit) bool { return !u.IsPlain() && u.IsBuiltFrom(q.file) }
	// Every file in a chart's folder goes into the chart's build, so being read proves nothing about such a file.
	return q.role == helm.ValuesFile || slices.ContainsFunc(q.Units, q.breaks) ||
		q.chart == "" && slices.ContainsFunc(q.Units, readsFile)
}

// receivingCharts returns the schemas of the charts that receive a mapping of values. It recognises the mapping by
// its file, or else by one of its leaves. The bool is true if any release receives it, even if its chart is missing.
func (q *query) receivingCharts(releases helm.Releases, mapping, leaf yamlnode.Path) ([]*apidata.Definition, bool) {
	var receivers helm.Releases
	if len(mapping) == 0 {
		receivers = releases.GivenFile(q.file)
	}
	if len(receivers) == 0 && q.role == helm.ValuesFile {
		if own := releases.OfChart(q.chart, false); own != nil {
			return []*apidata.Definition{own}, true
		}
	}
	if len(receivers) == 0 && len(leaf) > 0 {
		receivers = releases.GivenValue(leaf, func(location finding.Location) bool {
			return leaf[0].Key == probe || q.isWrittenAt(location, mapping)
		})
	}
	return receivers.Values(), len(receivers) > 0
}

// isWrittenAt reports whether a location from the last run is within a mapping of the cursor's document.
// It compares paths, since the lines may have moved.
func (q *query) isWrittenAt(location finding.Location, mapping yamlnode.Path) bool {
	if location.Span.Document == nil || q.Files.RealPath(location.File) != q.file {
		return false
	}
	earlier := cursor.At(location.Span.Document.Source.Text, location.Span.Start())
	return earlier != nil && len(earlier.Steps) >= len(mapping) && identityOf(earlier.Root) == identityOf(q.Root) &&
		slices.Equal(yamlnode.PathOf(earlier.Steps[:len(mapping)]), mapping)
}

// identityOf returns a text that tells the objects of a file apart.
func identityOf(object *yaml.Node) string {
	metadata := yamlnode.Get(object, "metadata")
	name := yamlnode.TextAt(metadata, "namespace") + "/" + yamlnode.TextAt(metadata, "name")
	return yamlnode.TextAt(object, "kind") + " " + name
}

// firstLeaf returns the path through mappings to the first value that is not on the cursor's line, or nil.
func (q *query) firstLeaf(n *yaml.Node) yamlnode.Path {
	for key, value := range yamlnode.Entries(n) {
		below := q.firstLeaf(value)
		if below != nil || !yamlnode.IsMapping(value) && !yamlnode.IsNull(value) && value.Line != q.Start.Line {
			return slices.Insert(below, 0, yamlnode.PathElement{Key: key})
		}
	}
	return nil
}

func nodeAt(root *yaml.Node, path yamlnode.Path) *yaml.Node {
	if steps := path.From(root); len(steps) > 0 {
		return steps[len(steps)-1].Node()
	}
	return root
}
