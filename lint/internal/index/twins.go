package index

import (
	"cmp"
	"path/filepath"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/hook"
)

// Twin gives the earlier object with the same identity, or nil.
func (c *Complete) Twin(e *Entry) *Entry { return c.twins[e] }

// findTwins takes folders side by side, such as staging and production, to be for different clusters.
func (c *Complete) findTwins() {
	c.twins = map[*Entry]*Entry{}
	type identity struct {
		kind            schema.GroupKind
		namespace, name string
		// A Helm hook is made at another time than its ordinary twin.
		events string
		// application is set among the objects of one Application.
		application *unit.Unit
	}
	namesakes, firstIn := map[identity][]*Entry{}, map[identity]*Entry{}
	for _, e := range c.Final {
		if e.Name == "" || len(c.Find(e.Kind, e.Name, "")) < 2 {
			continue
		}
		id := identity{kind: e.GroupKind(), namespace: cmp.Or(e.ScopedNamespace(), metav1.NamespaceDefault), name: e.Name}
		// Of an Application's namesakes, Argo CD keeps only the last, even if one is a hook.
		if e.Unit().Apply.ByArgoCD {
			own := id
			own.application = e.Unit()
			if firstIn[own] = cmp.Or(firstIn[own], e); firstIn[own] != e {
				c.twins[e] = firstIn[own]
				continue
			}
		}
		// Its hooks live only for a step of the sync, and so may share their names with the objects of others.
		if !FactOf[hook.Sync](e).IsHook {
			id.events = FactOf[*hook.Hook](e).String()
			namesakes[id] = append(namesakes[id], e)
		}
	}
	for _, all := range namesakes {
		// in has the first object of each folder, and below the first in or below it.
		in, below := map[string]*Entry{}, map[string]*Entry{}
		for _, e := range all {
			folders := foldersOf(e)
			c.twins[e], in[folders[0]] = below[folders[0]], cmp.Or(in[folders[0]], e)
			for i, folder := range folders {
				below[folder] = cmp.Or(below[folder], e)
				if i > 0 {
					c.twins[e] = cmp.Or(c.twins[e], in[folder])
				}
			}
		}
	}
}

// LieApart reports whether two objects are in plain files of different folders.
func LieApart(a, b *Entry) bool {
	return a.IsPlain() && b.IsPlain() && filepath.Dir(a.File()) != filepath.Dir(b.File())
}

// Nearness is higher, the more folders two objects' files have in common.
func Nearness(a, b *Entry) int {
	above := foldersOf(a)
	return len(slices.DeleteFunc(foldersOf(b), func(folder string) bool { return !slices.Contains(above, folder) }))
}

// foldersOf lists an object's folder and those above it.
// A built object has only the top one, so it is compared with all others.
func foldersOf(e *Entry) (folders []string) {
	if e.IsBuilt() {
		return []string{""}
	}
	for folder := filepath.Dir(e.File()); !slices.Contains(folders, folder); folder = filepath.Dir(folder) {
		folders = append(folders, folder)
	}
	return append(folders, "")
}
