package crossref

import (
	"cmp"
	"path/filepath"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// findTwins takes folders side by side, such as staging and production, to be for different clusters.
func (v *inventory) findTwins(judged []*facts) {
	type identity struct {
		kind            schema.GroupKind
		namespace, name string
		// A Helm hook is made at another time than its ordinary twin.
		events string
	}
	identityOf := func(f *facts) identity {
		return identity{f.kind, cmp.Or(f.namespace, metav1.NamespaceDefault), f.name, f.hook.String()}
	}
	namesakes := map[identity][]*facts{}
	for _, f := range judged {
		if f.name != "" && !f.syncHook && len(v.objects.find(f.kind.Kind, f.name, "")) > 1 {
			namesakes[identityOf(f)] = append(namesakes[identityOf(f)], f)
		}
	}
	for _, all := range namesakes {
		// in has the first object of each folder, and below the first in or below it.
		in, below := map[string]*facts{}, map[string]*facts{}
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
func foldersOf(f *facts) (folders []string) {
	for folder := filepath.Dir(f.source); !f.built && !slices.Contains(folders, folder); folder = filepath.Dir(folder) {
		folders = append(folders, folder)
	}
	return append(folders, "")
}
