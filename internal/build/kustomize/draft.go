package kustomize

import (
	"path/filepath"
	"sync"

	"github.com/slipway-krm/slipway/internal/build/unit"
)

// draftOf puts off a kustomization's build, since a controller may reach it and build it in its own way.
func (p *project) draftOf(root *layer) *unit.Unit {
	draft := &unit.Unit{Name: p.input.NameOf(filepath.Dir(root.path)), Folder: root.folder}
	draft.Finish = sync.OnceValues(func() (*unit.Unit, error) { return p.unitOf(root) })
	for _, l := range root.all() {
		for _, f := range l.resources {
			if f.multiplied() == 0 && f.content().err == nil { // only the build may expand aliases, once it has measured them
				draft.Sources = append(draft.Sources, f.content().source)
			}
		}
	}
	return draft
}
