package openapi

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/restmapper"
)

// RESTMapper maps between kinds and resources, as a client would after asking a
// cluster that serves the catalog's kinds. It builds its tables on first use,
// so keep it. It does not see kinds that are added later, nor those whose plural
// is unknown, as a JSON Schema's is.
func (c *Catalog) RESTMapper() meta.RESTMapper {
	snapshot := c.Clone()
	return meta.NewLazyRESTMapperLoader(func() (meta.RESTMapper, error) {
		return restmapper.NewDiscoveryRESTMapper(snapshot.discovery()), nil
	})
}

// discovery returns the kinds as a server's discovery API would list them. The groups are
// sorted, since the mapper chooses the earlier one if two groups have a kind of the same name.
func (c *Catalog) discovery() []*restmapper.APIGroupResources {
	byGroup := map[string]map[string][]metav1.APIResource{}
	for _, preferred := range c.Kinds() {
		for _, kind := range c.versions[preferred.GroupKind()] {
			if kind.Plural == "" {
				continue
			}
			if byGroup[kind.Group] == nil {
				byGroup[kind.Group] = map[string][]metav1.APIResource{}
			}
			resource := metav1.APIResource{
				Name:         kind.Plural,
				SingularName: kind.Singular,
				Kind:         kind.Kind,
				Namespaced:   kind.Scope == Namespaced,
			}
			byGroup[kind.Group][kind.Version] = append(byGroup[kind.Group][kind.Version], resource)
		}
	}
	var groups []*restmapper.APIGroupResources
	for _, name := range slices.Sorted(maps.Keys(byGroup)) {
		groups = append(groups, discoveryOfGroup(name, byGroup[name]))
	}
	return groups
}

func discoveryOfGroup(name string, byVersion map[string][]metav1.APIResource) *restmapper.APIGroupResources {
	preferredFirst := func(a, b string) int { return version.CompareKubeAwareVersionStrings(b, a) }
	group := metav1.APIGroup{Name: name}
	for _, served := range slices.SortedFunc(maps.Keys(byVersion), preferredFirst) {
		group.Versions = append(group.Versions, metav1.GroupVersionForDiscovery{Version: served})
	}
	group.PreferredVersion = group.Versions[0]
	return &restmapper.APIGroupResources{Group: group, VersionedResources: byVersion}
}
