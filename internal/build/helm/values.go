package helm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/explore"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// valuesTree is one document or layer of values, as it was written.
type valuesTree struct {
	root *yaml.Node
	// locate is nil for values that are in no file.
	locate locator
	secret bool
	// inValuesFile says that the text is not an object, so only this package can tell whether a line may be shown.
	inValuesFile bool
	// defaultsOf is the chart whose values.yaml this is. It is nil for values that were given.
	defaultsOf *member
	// isBelowUnknown says that a file which is not available is merged over these values.
	isBelowUnknown bool
	// explored is set if the tree is made from the settings of a variant.
	explored []explore.Setting
}

func treesOf(file *charts.File) (trees []*valuesTree) {
	for _, tree := range file.Trees() {
		if yamlnode.IsMapping(tree.Root) {
			locate := manifest.WholeTree(tree).Location
			trees = append(trees, &valuesTree{root: tree.Root, locate: locate, inValuesFile: true})
		}
	}
	return trees
}

// mergeLayers merges the release's Values into r.defaults and r.merged, and lists their trees in r.given.
func (r *rendering) mergeLayers() (err error) {
	r.defaults = map[string]any{}
	r.merged = map[string]any{}
	for _, layer := range r.Values {
		switch {
		case layer.File != "":
			err = r.mergeFile(layer)
		case layer.Set != "":
			err = r.mergeSet(layer)
		case yamlnode.IsMapping(layer.Node):
			err = r.mergeNode(layer)
		case layer.explored != nil:
			r.mergeExplored(layer.explored)
		case layer.isUnknownFile():
			for _, tree := range r.given {
				tree.isBelowUnknown = true
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readValues reads a file once for all the charts that are given it.
func readValues(input *load.Input, path string) (*charts.File, error) {
	type valuesAt string
	return load.Once(input, valuesAt(path), func() (*charts.File, error) {
		read := input.Files.Read
		if slices.Contains(input.Charts.Values, path) {
			read = input.Files.ReadNamed // the user may name a pipe
		}
		data, err := read(path)
		if err = cmp.Or(err, files.CheckContent(path, data)); err != nil {
			return nil, err
		}
		source, err := yamltext.NewSource(path, data)
		if err != nil {
			return nil, err
		}
		name := path
		real := input.Files.RealPath(path)
		if input.IsListed(real) { // a fault is reported once, and not again for each link to its file
			name = input.PathOf(real)
		}
		return charts.NewFile(name, source.Text, real), nil
	})
}

func (r *rendering) mergeFile(layer Layer) error {
	file, err := readValues(r.input, layer.File)
	if err != nil {
		return err
	}
	unreadable := &charts.LoadError{File: file, Message: "the values are not a mapping that Helm can read"}
	if len(file.Flaws()) > 0 {
		return unreadable
	}
	values, err := loader.LoadValues(bytes.NewReader(file.Source.Text))
	if err != nil {
		return unreadable
	}
	if layer.AsDefaults {
		r.defaults = loader.MergeMaps(r.defaults, values)
	} else {
		r.merged = loader.MergeMaps(r.merged, values)
	}
	r.mergedFrom = fmt.Appendf(r.mergedFrom, "file %t %d %s", layer.AsDefaults, len(file.Source.Text), file.Source.Text)
	for _, tree := range treesOf(file) {
		tree.secret = layer.Secret
		if r.input.Cache.Contains(r.input.Files, layer.File) {
			tree.locate = r.atRelease(tree.locate)
			tree.inValuesFile = false
		}
		r.given = append(r.given, tree)
	}
	return nil
}

// locator returns the location of the node that some steps lead to.
type locator = func([]yamlnode.Step) finding.Location

// atRelease moves the locations in a pulled values file to the line that asks for the release.
func (r *rendering) atRelease(locate locator) locator {
	return func(steps []yamlnode.Step) finding.Location {
		inCache := locate(steps)
		inCache.File = filepath.Base(inCache.File)
		location := r.Location.AsProxyFor(inCache.String(), "it comes from "+inCache.String()+", which was pulled")
		location.QuietUpTo = finding.Warning
		return location
	}
}

// mergeNode goes through JSON, so that numbers are of the type that Helm gives them.
func (r *rendering) mergeNode(layer Layer) error {
	text := yamlnode.AppendJSON(nil, layer.Node)
	var values map[string]any
	if err := json.Unmarshal(text, &values); err != nil {
		return r.stop(finding.New(finding.HelmRender, "the values hold a number that Helm cannot read").In(r.Location))
	}
	r.merged = loader.MergeMaps(r.merged, values)
	r.mergedFrom = append(r.mergedFrom, text...)
	r.given = append(r.given, &valuesTree{root: layer.Node, locate: layer.Locate, secret: layer.Secret})
	return nil
}

func (r *rendering) mergeSet(layer Layer) error {
	parseInto := strvals.ParseInto
	if layer.AsText {
		parseInto = strvals.ParseIntoString
	}
	tree := &valuesTree{secret: layer.Secret}
	if layer.Locate != nil {
		tree.locate = func([]yamlnode.Step) finding.Location {
			location := layer.Locate(nil)
			location.Exact = false
			if layer.LocateKey != nil {
				location.Key = new(layer.LocateKey(nil))
				location.Key.Exact = false
			}
			return location
		}
	}
	alone := map[string]any{}
	if parseInto(layer.Set, alone) != nil || parseInto(layer.Set, r.merged) != nil {
		location := r.locationOfChart()
		if tree.locate != nil {
			location = tree.locate(nil)
		}
		return r.stop(finding.New(finding.HelmRender, "%s", badSet(layer.Set)).In(location))
	}
	tree.root = nodeWithNulls(alone)
	r.mergedFrom = fmt.Appendf(r.mergedFrom, "set %t %q", layer.AsText, layer.Set)
	r.given = append(r.given, tree)
	return nil
}

// nodeWithNulls is like yamlnode.FromValue, but keeps null entries, since a null removes a default.
func nodeWithNulls(value any) *yaml.Node {
	entries, isMapping := value.(map[string]any)
	if !isMapping {
		return yamlnode.FromValue(value)
	}
	mapping := yamlnode.NewMapping()
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		mapping.Content = append(mapping.Content, yamlnode.NewString(key), nodeWithNulls(entries[key]))
	}
	return mapping
}

// badSet returns the message for an invalid --set. It names only the first key, while Helm's own message
// may quote a part of a password that contains a comma.
func badSet(entry string) string {
	const advice = `write KEY=VALUE, with \, for a comma in the value, and set no key below a value that is no mapping`
	if key, _, ok := strings.Cut(entry, "="); ok {
		return fmt.Sprintf("cannot set %s: %s", key, advice)
	}
	return "cannot set a value: " + advice
}
