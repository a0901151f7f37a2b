package flux

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// values collects the values of a release, as layers in the order in which they are merged.
type values struct {
	*releaseBuilder
	layers []helm.Layer
	// built has the findings on what could not be read, and the objects that the values are written in.
	built unit.Built
}

func (r *releaseBuilder) newValues() *values { return &values{releaseBuilder: r} }

// valuesAt collects the values for the chart at a path, in Flux's order: valuesFiles, valuesFrom, and then values.
func (r *releaseBuilder) valuesAt(at sourcePath) *values {
	v := r.newValues()
	for _, entry := range r.valuesFiles() {
		v.addFile(at, entry)
	}
	return v.withSpecValues()
}

// withSpecValues adds valuesFrom and values, which need no chart.
func (v *values) withSpecValues() *values {
	for _, entry := range yamlnode.Items(v.Spec("valuesFrom")) {
		v.addSource(entry)
	}
	if own := v.Spec("values"); yamlnode.IsMapping(own) {
		var later []helm.Layer
		v.layers, later = splitAround(own, v.layers)
		v.addNode(own, false, v.LocationOf)
		v.layers = append(v.layers, later...)
	} else if v.Unit.IsUnresolved(yamlnode.Text(own)) {
		v.layers = append(v.layers, helm.Layer{Unknown: true})
	}
	return v
}

// splitAround divides the layers into those that the release's own values override, and those that override them.
//
// Flux's ChartValuesFromReferences merges the release's own values in before each targetPath, and again at the end.
// So a targetPath wins only if it changes those values themselves, through a mapping or a list that the first merge
// has shared and not copied.
func splitAround(own *yaml.Node, layers []helm.Layer) (earlier, later []helm.Layer) {
	if !slices.ContainsFunc(layers, func(layer helm.Layer) bool { return layer.Set != "" }) {
		return layers, nil
	}
	merged := map[string]any{}
	shared := plainValues(own)
	for _, layer := range layers {
		wins := false
		if layer.Set == "" {
			merged = loader.MergeMaps(merged, plainValues(layer.Node))
		} else {
			merged = loader.MergeMaps(merged, shared)
			before := runtime.DeepCopyJSON(shared)
			err := strvals.ParseIntoString(layer.Set, merged)
			// A layer that fails goes after the own values, so that it fails again when the chart is rendered.
			wins = err != nil || !reflect.DeepEqual(before, shared)
		}
		if wins {
			later = append(later, layer)
		} else {
			earlier = append(earlier, layer)
		}
	}
	return earlier, later
}

// plainValues converts a mapping to Go values. The result is empty for any other node,
// and for a number that JSON cannot express. Rendering the chart reports those.
func plainValues(n *yaml.Node) (values map[string]any) {
	if yamlnode.IsMapping(n) {
		_ = json.Unmarshal(yamlnode.AppendJSON(nil, n), &values)
	}
	return values
}

// valuesFiles lists the files that replace the chart's default values.
// Flux treats a list that has only values.yaml as empty.
func (r *releaseBuilder) valuesFiles() []*yaml.Node {
	entries := yamlnode.Items(yamlnode.Get(r.chart, "valuesFiles"))
	if len(entries) == 1 && filepath.Clean(yamlnode.Text(entries[0])) == charts.ValuesName {
		return nil
	}
	return entries
}

// valuesFile returns the path of an entry of valuesFiles.
func (at sourcePath) valuesFile(entry *yaml.Node) string {
	return filepath.Join(at.top, filepath.Clean("/"+yamlnode.Text(entry)))
}

func (v *values) addFile(at sourcePath, entry *yaml.Node) {
	path := at.valuesFile(entry)
	switch refusal := files.Outside(at.input.Files, path); {
	case v.HasPlaceholder(yamlnode.Text(entry)):
		const message = "the name of the values file is filled in later, so the chart was rendered without it"
		v.report(v.owner.Unchecked(entry, message))
		v.layers = append(v.layers, helm.Layer{Unknown: true})
	case refusal != nil:
		v.report(v.owner.NotInSource(entry, fmt.Sprintf("the values file %q", yamlnode.Text(entry)), refusal))
	case files.IsFile(at.input.Files, path):
		v.layers = append(v.layers, helm.Layer{File: at.input.DisplayPath(path), AsDefaults: true})
	case !yamlnode.IsTrue(yamlnode.Get(v.chart, "ignoreMissingValuesFiles")):
		f := v.owner.Invalid(entry, "the values file %q does not exist", yamlnode.Text(entry))
		v.report(at.explainMissing(f.WithHelp(gitops.NearestName(at.input.Files, path)), path))
		v.layers = append(v.layers, helm.Layer{Unknown: true})
	}
}

// addSource adds an entry of valuesFrom.
func (v *values) addSource(entry *yaml.Node) {
	holder := findData(v.cluster, v.Object, entry)
	if !holder.Exists() {
		v.addMissing(entry)
		return
	}
	v.built.Secret.ValueObjects = append(v.built.Secret.ValueObjects, holder.Object)
	name := yamlnode.Get(entry, "name")
	key := cmp.Or(yamlnode.TextAt(entry, "valuesKey"), "values.yaml")
	value, found := dataOf(holder)[key]
	switch {
	case !found && yamlnode.IsTrue(yamlnode.Get(entry, "optional")):
	case !found:
		v.report(v.Invalid(cmp.Or(yamlnode.Get(entry, "valuesKey"), name), "%s has no key %q", holder, key))
	case yamlnode.TextAt(entry, "targetPath") != "":
		v.addAtTargetPath(entry, value)
	case placeholder.In(value.text, placeholder.Encrypted):
		v.layers = append(v.layers, helm.Layer{Unknown: true})
		v.reportUnknown(name, holder.String(), "is encrypted, so the chart was rendered without its values")
	default:
		v.addText(key, value)
	}
}

// addText adds the values that a key of a ConfigMap or a Secret contains as YAML.
func (v *values) addText(key string, value dataValue) {
	switch tree := gitops.FirstTree(&yamltext.Source{Text: []byte(value.text)}); {
	case tree == nil, tree.Root != nil && tree.Root.Tag == yamlnode.NullTag:
	case yamlnode.IsMapping(tree.Root):
		v.addNode(tree.Root, value.isSecret(), v.locatorWithin(value, manifest.WholeTree(tree)))
	case len(tree.Flaws) > 0 && tree.Flaws[0].Kind == yamltext.OverLimit:
		v.report(value.holder.FindingAt(finding.Limit, value.node, "in the key %q, %s", key, tree.Flaws[0].Message))
	default:
		v.report(value.holder.Invalid(value.node, "the key %q does not hold a YAML mapping, as values must be", key))
	}
}

// locatorWithin locates the nodes that were parsed from a value.
// If a generator took the value from a file, they are located in that file.
func (v *values) locatorWithin(value dataValue, inner *manifest.Object) gitops.Locator {
	return func(n *yaml.Node) finding.Location {
		outer := value.holder.LocationOf(value.node)
		steps := inner.Steps(n)
		location, isFromChart := value.holder.LocationInText(value.node, unit.FieldAt(inner, steps))
		if !isFromChart {
			location = outer.Within(inner.Location(steps))
		}
		if file, err := snapshot.Source(v.cluster.Input.Files, outer.TextFile); err == nil {
			if tree := gitops.FirstTree(file); tree != nil && yamlnode.IsMapping(tree.Root) {
				location = manifest.WholeTree(tree).Location(yamlnode.PathOf(steps).From(tree.Root))
				location.Secrecy = finding.Public // a values file is no object, and would otherwise count as secret
			}
		}
		if value.isSecret() {
			location.Secrecy = finding.Secret
		}
		return location
	}
}

func (v *values) report(f finding.Finding) { v.built.Findings = append(v.built.Findings, f) }

func (v *values) addPlaceholders() {
	v.layers = append(v.layers, helm.Layer{Unknown: true, Placeholders: true})
	v.built.HasPlaceholders = true
}

// addMissing adds an entry of valuesFrom whose object is not in the cluster, such as a Secret that an operator makes.
func (v *values) addMissing(entry *yaml.Node) {
	name := yamlnode.Get(entry, "name")
	target := yamlnode.Get(entry, "targetPath")
	source := fmt.Sprintf("%s %q", yamlnode.TextAt(entry, "kind"), yamlnode.Text(name))
	if yamlnode.Text(target) == "" {
		v.layers = append(v.layers, helm.Layer{Unknown: true})
		v.reportUnknown(name, source, "is not at hand, so the chart was rendered without its values")
		return
	}
	v.addPlaceholders()
	v.layers = append(v.layers, helm.Layer{
		Set:    target.Value + "=" + helm.HiddenValue,
		Locate: func([]yamlnode.Step) finding.Location { return v.LocationOf(target) },
	})
	v.reportUnknown(name, source, "is not at hand, so "+target.Value+" was not judged")
}

func (v *values) reportUnknown(at *yaml.Node, source, why string) {
	v.report(v.Unchecked(at, "%s %s", source, why).WithMissingInput(source, finding.GiveValueSources))
}

// addAtTargetPath sets a value at an entry's targetPath, as --set does. A value in quotes is always a string.
func (v *values) addAtTargetPath(entry *yaml.Node, value dataValue) {
	layer := helm.Layer{Secret: value.isSecret()}
	text := value.text
	switch {
	// The syntax of --set could split a secret into parts, which would not be masked.
	case v.HasPlaceholder(text), layer.Secret && strings.ContainsAny(text, `,{\`):
		text = helm.HiddenValue
		v.addPlaceholders()
	case yamlnode.IsTrue(yamlnode.Get(entry, "literal")):
		text = gitops.EscapeForSet(text)
		layer.AsText = true
	case len(text) > 1 && text[0] == text[len(text)-1] && strings.ContainsAny(text[:1], `"'`):
		text = strings.Trim(text, `"'`)
		layer.AsText = true
	}
	target := yamlnode.Get(entry, "targetPath")
	layer.Set = target.Value + "=" + text
	layer.Locate = func([]yamlnode.Step) finding.Location { return value.holder.LocationOf(value.node) }
	layer.LocateKey = func([]yamlnode.Step) finding.Location { return v.LocationOf(target) }
	v.layers = append(v.layers, layer)
}

// addNode adds a mapping of values, with a placeholder for each encrypted one.
func (v *values) addNode(root *yaml.Node, isSecret bool, locationOf gitops.Locator) {
	values := yamlnode.Copy(root)
	yamlnode.Delete(values, "sops")
	isPartial := false
	yamlnode.Walk(values, func(_ string, n *yaml.Node) bool {
		isPartial = isPartial || v.Unit.IsUnresolved(n.Value)
		if placeholder.In(n.Value, placeholder.Encrypted) {
			n.Value = helm.HiddenValue
		}
		return true
	})
	if isPartial {
		v.addPlaceholders()
	}
	locate := func(steps []yamlnode.Step) finding.Location {
		at := root
		for _, step := range yamlnode.PathOf(steps).From(root) {
			at = step.Node()
		}
		return locationOf(at)
	}
	v.layers = append(v.layers, helm.Layer{Node: values, Secret: isSecret, Locate: locate})
}
