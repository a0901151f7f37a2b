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

// FirstDefinition returns the earlier object that has the same identity as e, or nil.
func (c *Complete) FirstDefinition(e *Entry) *Entry { return c.firstDefinitions[e] }

// findDuplicates finds the objects that are defined more than once.
func (c *Complete) findDuplicates() {
	c.firstDefinitions = map[*Entry]*Entry{}
	type identity struct {
		kind            schema.GroupKind
		namespace, name string
		// events separates a Helm hook from an ordinary object of its name, since they exist at different times.
		events string
		// application is set only for comparing the objects within one Application.
		application *unit.Unit
	}
	namesakes := map[identity][]*Entry{}
	firstIn := map[identity]*Entry{}
	for _, e := range c.Final {
		if e.Name == "" || len(c.Find(e.Kind, e.Name, "")) < 2 {
			continue
		}
		namespace := cmp.Or(e.ScopedNamespace(), metav1.NamespaceDefault)
		id := identity{kind: e.GroupKind(), namespace: namespace, name: e.Name}
		// Of an Application's objects with one name, Argo CD keeps only the last, even if one is a hook.
		if e.Unit().Apply.ByArgoCD {
			own := id
			own.application = e.Unit()
			if firstIn[own] = cmp.Or(firstIn[own], e); firstIn[own] != e {
				c.firstDefinitions[e] = firstIn[own]
				continue
			}
		}
		// An Argo CD hook lives only for one step of the sync, so it may share its name with another unit's object.
		if !FactOf[hook.Sync](e).IsHook {
			id.events = FactOf[*hook.Hook](e).String()
			namesakes[id] = append(namesakes[id], e)
		}
	}
	for _, all := range namesakes {
		c.findDuplicatesAmong(all)
	}
}

// findDuplicatesAmong compares objects of one identity. Two are duplicates only if one's folder contains the other,
// since sibling folders, such as staging and production, are usually for different clusters.
func (c *Complete) findDuplicatesAmong(namesakes []*Entry) {
	firstIn := map[string]*Entry{}    // the first object directly in each folder
	firstBelow := map[string]*Entry{} // the first object in or below each folder
	for _, e := range namesakes {
		folders := foldersOf(e)
		own := folders[0]
		first := firstBelow[own]
		for _, ancestor := range folders[1:] {
			first = cmp.Or(first, firstIn[ancestor])
		}
		c.firstDefinitions[e] = first
		firstIn[own] = cmp.Or(firstIn[own], e)
		for _, folder := range folders {
			firstBelow[folder] = cmp.Or(firstBelow[folder], e)
		}
	}
}

// InDifferentFolders reports whether two objects are in plain files of different folders.
func InDifferentFolders(a, b *Entry) bool {
	return a.IsPlain() && b.IsPlain() && filepath.Dir(a.File()) != filepath.Dir(b.File())
}

// CountCommonFolders counts the folders that contain the files of both objects. Closer files score higher.
func CountCommonFolders(a, b *Entry) int {
	above := foldersOf(a)
	isOnlyAboveB := func(folder string) bool { return !slices.Contains(above, folder) }
	return len(slices.DeleteFunc(foldersOf(b), isOnlyAboveB))
}

// foldersOf lists an object's folder and its ancestors, ending with "" for the root of everything.
// A built object has only that root, so it is compared with all other objects.
func foldersOf(e *Entry) (folders []string) {
	if e.IsBuilt() {
		return []string{""}
	}
	for folder := filepath.Dir(e.File()); !slices.Contains(folders, folder); folder = filepath.Dir(folder) {
		folders = append(folders, folder)
	}
	return append(folders, "")
}
