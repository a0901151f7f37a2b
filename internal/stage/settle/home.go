package settle

import (
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// home is where an object is defined: its unit and, unless the object is built, its file. Two overlays, or two
// folders of plain files, may each have an object of the same name, and their findings must not be confused.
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
	inv := &inventory{
		exists:    map[home]bool{},
		sources:   map[home][]*yamltext.Source{},
		deployers: map[home]finding.Resource{},
		objects:   map[home]map[finding.Resource]bool{},
	}
	for _, u := range units {
		whole := home{unit: u.Name}
		inv.exists[whole] = true
		if u.Deployer != nil {
			inv.deployers[whole] = stableID(*u.Deployer.Resource())
		}
		for _, source := range u.Sources {
			at := homeOf(u, source)
			inv.exists[at] = true
			inv.sources[at] = append(inv.sources[at], source)
		}
	}
	return inv
}

// has reports whether a home contains an object. For the zero object, it reports whether the home exists.
func (inv *inventory) has(at home, object finding.Resource) bool {
	if object == (finding.Resource{}) || object == inv.deployers[at] {
		return inv.exists[at]
	}
	if inv.objects[at] == nil {
		inv.objects[at] = objectsIn(inv.sources[at])
	}
	return inv.objects[at][object]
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
