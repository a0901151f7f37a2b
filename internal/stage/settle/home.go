package settle

import (
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// home is where an object lives: its unit and, unless it is built, its file. Two overlays, or two folders
// of plain files, may each have an object of one name, and a fault of one says nothing of the other.
type home struct{ unit, file string }

func homeOf(u *unit.Unit, source *yamltext.Source) home {
	if u.IsBuilt(source) {
		return home{unit: u.Name}
	}
	return home{u.Name, source.Name}
}

// inventory records which objects each home contains in one state of the input. It parses sources on demand.
type inventory struct {
	exists  map[home]bool
	sources map[home][]*yamltext.Source
	// deployers holds the deployer of each unit, since the faults of a build are attributed to that object.
	deployers map[home]finding.Resource
	objects   map[home]map[finding.Resource]bool
}

func inventoryOf(units []*unit.Unit) *inventory {
	r := &inventory{
		exists:    map[home]bool{},
		sources:   map[home][]*yamltext.Source{},
		deployers: map[home]finding.Resource{},
		objects:   map[home]map[finding.Resource]bool{},
	}
	for _, u := range units {
		whole := home{unit: u.Name}
		r.exists[whole] = true
		if u.Deployer != nil {
			r.deployers[whole] = stableID(*u.Deployer.Resource())
		}
		for _, source := range u.Sources {
			at := homeOf(u, source)
			r.exists[at] = true
			r.sources[at] = append(r.sources[at], source)
		}
	}
	return r
}

// has reports whether a home contains an object. For the zero object, it reports whether the home exists.
func (r *inventory) has(at home, object finding.Resource) bool {
	if object == (finding.Resource{}) || object == r.deployers[at] {
		return r.exists[at]
	}
	if r.objects[at] == nil {
		r.objects[at] = objectsIn(r.sources[at])
	}
	return r.objects[at][object]
}

func objectsIn(sources []*yamltext.Source) map[finding.Resource]bool {
	objects := map[finding.Resource]bool{}
	for _, document := range manifest.NewBatch(sources...).Documents {
		for _, object := range manifest.Parse(document).Objects {
			objects[stableID(*object.Resource())] = true
		}
	}
	return objects
}
