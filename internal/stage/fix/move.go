package fix

import (
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// builtObjects has the objects of a run's units, without their apiVersion. A unit is parsed on first use.
type builtObjects struct {
	units    map[string]*unit.Unit
	contents map[string]map[string]bool
}

func newBuiltObjects(units []*unit.Unit) builtObjects {
	b := builtObjects{units: map[string]*unit.Unit{}, contents: map[string]map[string]bool{}}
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
