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

// valuesTree is some values as they were written.
type valuesTree struct {
	root *yaml.Node
	// locate is nil for values that stand in no file.
	locate func([]yamlnode.Step) finding.Location
	secret bool
	// inValuesFile says that the text is no object, so that only this package can tell whether a line may be shown.
	inValuesFile bool
	// defaultsOf is the chart whose values.yaml this is. It is nil for values that were given.
	defaultsOf *member
	// isBelowUnknown says that a file which is not at hand is merged over these values.
	isBelowUnknown bool
	// explored has the settings of a variant that the tree is made of, if it is.
	explored []explore.Setting
}

func treesOf(file *charts.File) (trees []*valuesTree) {
	for _, tree := range file.Trees() {
		if yamlnode.IsMapping(tree.Root) {
			trees = append(trees, &valuesTree{root: tree.Root, locate: manifest.Data(tree).Location, inValuesFile: true})
		}
	}
	return trees
}

func (r *rendering) mergeLayers() (err error) {
	r.defaults, r.merged = map[string]any{}, map[string]any{}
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
		name, real := path, input.Files.RealPath(path)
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
	unreadable := &charts.Fault{File: file, Message: "the values are not a mapping that Helm can read"}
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
		if r.input.Cache.Holds(r.input.Files, layer.File) {
			tree.locate, tree.inValuesFile = r.standingFor(tree.locate), false
		}
		r.given = append(r.given, tree)
	}
	return nil
}

// standingFor puts the places of a pulled file of values on the release.
func (r *rendering) standingFor(locate func([]yamlnode.Step) finding.Location) func([]yamlnode.Step) finding.Location {
	return func(steps []yamlnode.Step) finding.Location {
		inCache := locate(steps)
		inCache.File = filepath.Base(inCache.File)
		location := r.Location.StandingFor(inCache.String(), "it comes from "+inCache.String()+", which was pulled")
		location.Quiet = finding.Warning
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
	tree, alone := &valuesTree{secret: layer.Secret}, map[string]any{}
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

// nodeWithNulls keeps the entries that yamlnode.FromValue leaves out, since a null takes away a default.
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

// badSet names only the first key. Helm's own message may quote a part of a password that holds a comma.
func badSet(entry string) string {
	const advice = `write KEY=VALUE, with \, for a comma in the value, and set no key below a value that is no mapping`
	if key, _, ok := strings.Cut(entry, "="); ok {
		return fmt.Sprintf("cannot set %s: %s", key, advice)
	}
	return "cannot set a value: " + advice
}
