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

// inlineValues has the last two keys under which a HelmRelease, an Application and a kustomization hold values.
var inlineValues = []string{"spec.values", "helm.values", "helm.valuesObject", "helmCharts.valuesInline"}

// probe is a key that is put among some values, to find the releases that get it.
const probe = "slipwayCursor"

// valuesDepth says how many of some steps lead to a mapping that may be a chart's values.
func (q *question) valuesDepth(steps []yamlnode.Step) (depth int, ok bool) {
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

// valuesAt describes the values of each chart that is given the mapping that some steps lead to.
// The run may not tell, if the text was broken or had no values yet. Then the units are built on mended text.
func (q *question) valuesAt(steps []yamlnode.Step) []*apidata.Definition {
	path, readers := yamlnode.PathOf(steps), helm.ReadersOf(q.Units)
	if found, ok := q.takenBy(readers, path, q.firstLeaf(nodeAt(q.Root, path))); ok {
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
	text := q.Mend(root)
	*values = *yamlnode.NewString(probe) // which chart gets them does not depend on what they are
	run := q.RunWith(text, q.Mend(root))
	found, _ := q.takenBy(helm.ReadersOf(run.Units), path, yamlnode.Path{{Key: probe}})
	return found
}

// mayBeValuesFile is false for the YAML of other tools, which is not worth a build.
func (q *question) mayBeValuesFile() bool {
	takesIt := func(u *unit.Unit) bool { return !u.IsPlain() && u.IsBuiltFrom(q.file) }
	// A chart is built from all the files in its folder, so that says nothing of one there.
	return q.role == helm.ValuesFile || slices.ContainsFunc(q.Units, q.breaks) ||
		q.chart == "" && slices.ContainsFunc(q.Units, takesIt)
}

// takenBy knows a mapping by its file, or else by one of its leaves. It reports whether some release takes the mapping,
// even if its chart is not at hand.
func (q *question) takenBy(readers helm.Readers, mapping, leaf yamlnode.Path) ([]*apidata.Definition, bool) {
	var takers helm.Readers
	if len(mapping) == 0 {
		takers = readers.GivenFile(q.file)
	}
	if len(takers) == 0 && q.role == helm.ValuesFile {
		if own := readers.OfChart(q.chart, false); own != nil {
			return []*apidata.Definition{own}, true
		}
	}
	if len(takers) == 0 && len(leaf) > 0 {
		takers = readers.GivenValue(leaf, func(location finding.Location) bool {
			return leaf[0].Key == probe || q.isWrittenAt(location, mapping)
		})
	}
	return takers.Values(), len(takers) > 0
}

// isWrittenAt reports whether a place of the run is within a mapping of the cursor's document.
// It goes by the path, since the lines may have moved.
func (q *question) isWrittenAt(location finding.Location, mapping yamlnode.Path) bool {
	if location.Span.Document == nil || q.Files.RealPath(location.File) != q.file {
		return false
	}
	then := cursor.At(location.Span.Document.Source.Text, location.Span.Start())
	return then != nil && len(then.Steps) >= len(mapping) && identityOf(then.Root) == identityOf(q.Root) &&
		slices.Equal(yamlnode.PathOf(then.Steps[:len(mapping)]), mapping)
}

// identityOf tells the objects of a file apart.
func identityOf(object *yaml.Node) string {
	metadata := yamlnode.Get(object, "metadata")
	name := yamlnode.TextAt(metadata, "namespace") + "/" + yamlnode.TextAt(metadata, "name")
	return yamlnode.TextAt(object, "kind") + " " + name
}

// firstLeaf leads through mappings to a value that is not being typed. It is empty if there is none.
func (q *question) firstLeaf(n *yaml.Node) yamlnode.Path {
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
