package fix

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// builtObjects compares what a run's units build with what the first run's did. A unit is parsed on first use.
type builtObjects struct {
	units map[string]*unit.Unit
	// contents has each unit's objects, without their apiVersion.
	contents map[string]map[string]bool
	sizes    map[*unit.Unit]int
}

func newBuiltObjects(units []*unit.Unit) builtObjects {
	b := builtObjects{units: map[string]*unit.Unit{}, contents: map[string]map[string]bool{}, sizes: map[*unit.Unit]int{}}
	for _, u := range units {
		b.units[u.Name] = u
	}
	return b
}

// differOnlyInVersion reports whether each object of the first run is built as it was.
// A patch whose target names the old version would stop applying, and nothing would report that.
func (b builtObjects) differOnlyInVersion(occurrences []settle.Occurrence) bool {
	for _, o := range occurrences {
		if !isBuilt(o) {
			continue
		}
		before := manifest.Parse(o.Site().Span.Document).ObjectAt(o.Site().Object)
		if before == nil || !b.of(o.Unit.Name)[withoutVersion(before)] {
			return false
		}
	}
	return true
}

// keepTheirSize reports whether each chart writes as much as in the first run.
// To a template, "false" and "0" are true, so quotes may turn a part of the chart on or off.
func (b builtObjects) keepTheirSize(occurrences []settle.Occurrence) bool {
	return !slices.ContainsFunc(occurrences, func(o settle.Occurrence) bool {
		return len(o.Place.Templates) > 0 && b.sizeOf(o.Unit) != b.sizeOf(b.units[unitOf(o)])
	})
}

// sizeOf counts the nodes of a unit's objects.
func (b builtObjects) sizeOf(u *unit.Unit) int {
	if _, known := b.sizes[u]; !known && u != nil {
		for _, object := range u.Documents().Objects() {
			b.sizes[u] += countNodes(object.Node)
		}
	}
	return b.sizes[u]
}

func countNodes(n *yaml.Node) int {
	count := 1
	for _, child := range n.Content {
		count += countNodes(child)
	}
	return count
}

func (b builtObjects) of(name string) map[string]bool {
	if u := b.units[name]; u != nil && b.contents[name] == nil {
		b.contents[name] = map[string]bool{}
		for _, object := range u.Documents().Objects() {
			b.contents[name][withoutVersion(object)] = true
		}
	}
	return b.contents[name]
}

func withoutVersion(o *manifest.Object) string {
	content := yamlnode.Copy(o.Node)
	yamlnode.Delete(content, "apiVersion")
	return string(yamlnode.AppendJSON(nil, content))
}
