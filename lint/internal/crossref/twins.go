package crossref

import (
	"cmp"
	"path/filepath"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/lint/internal/index"
)

// findTwins takes folders side by side, such as staging and production, to be for different clusters.
func (v *inventory) findTwins() {
	v.twins = map[*index.Entry]*index.Entry{}
	type identity struct {
		kind            schema.GroupKind
		namespace, name string
		// A Helm hook is made at another time than its ordinary twin.
		events string
	}
	namesakes := map[identity][]*index.Entry{}
	for _, e := range v.Final {
		if f := objectOf(e); f.Name != "" && !f.syncHook && len(v.Find(f.Kind, f.Name, "")) > 1 {
			id := identity{f.GroupKind(), cmp.Or(f.ScopedNamespace(), metav1.NamespaceDefault), f.Name, f.hook.String()}
			namesakes[id] = append(namesakes[id], e)
		}
	}
	for _, all := range namesakes {
		// in has the first object of each folder, and below the first in or below it.
		in, below := map[string]*index.Entry{}, map[string]*index.Entry{}
		for _, f := range all {
			folders := foldersOf(f)
			v.twins[f], in[folders[0]] = below[folders[0]], cmp.Or(in[folders[0]], f)
			for i, folder := range folders {
				below[folder] = cmp.Or(below[folder], f)
				if i > 0 {
					v.twins[f] = cmp.Or(v.twins[f], in[folder])
				}
			}
		}
	}
}

// foldersOf lists an object's folder and those above it. A built object has only the top one, so it is compared with all others.
func foldersOf(f *index.Entry) (folders []string) {
	for folder := filepath.Dir(f.File()); !f.IsBuilt() && !slices.Contains(folders, folder); folder = filepath.Dir(folder) {
		folders = append(folders, folder)
	}
	return append(folders, "")
}
