package apiserver

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/merge"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// The field managers of a simulated apply.
const (
	authorManager  = "author"
	clusterManager = "cluster"
)

// mergeOnServer returns the object that a forced server-side apply makes of a manifest and the previous state.
func (e *endpoint) mergeOnServer(manifest *yaml.Node, previous *previousState) (*yaml.Node, error) {
	applied, appliedErr := e.toTyped(manifest)
	live, liveErr := e.toTyped(previous.before, typed.AllowDuplicates)
	managers, managersErr := e.managersOf(previous)
	if err := errors.Join(appliedErr, liveErr, managersErr); err != nil {
		return nil, err
	}
	updater := (&merge.UpdaterBuilder{Converter: oneVersion{}, ReturnInputOnNoop: true}).BuildUpdater()
	merged, _, err := updater.Apply(live, applied, e.apiVersion(), managers, authorManager, true)
	if err != nil {
		return nil, err
	}
	return yamlnode.FromValue(merged.AsValue().Unstructured()), nil
}

// managersOf returns the field managers of the previous state. A default has no manager.
func (e *endpoint) managersOf(previous *previousState) (fieldpath.ManagedFields, error) {
	owned, err := e.fieldsOf(previous.owned)
	if err != nil {
		return nil, err
	}
	managers := fieldpath.ManagedFields{authorManager: fieldpath.NewVersionedSet(owned, e.apiVersion(), true)}
	if !previous.live {
		return managers, nil
	}
	if previous.others != nil {
		managers[clusterManager] = fieldpath.NewVersionedSet(previous.others, e.apiVersion(), false)
		return managers, nil
	}
	// Without managedFields, assume that the cluster owns every field that is neither the author's nor a default.
	all, allErr := e.fieldsOf(previous.before)
	defaulted, defaultedErr := e.fieldsOf(e.withDefaults(previous.owned))
	if err := errors.Join(allErr, defaultedErr); err != nil {
		return nil, err
	}
	rest := all.Difference(defaulted).Difference(owned)
	managers[clusterManager] = fieldpath.NewVersionedSet(rest, e.apiVersion(), false)
	return managers, nil
}

func (e *endpoint) fieldsOf(n *yaml.Node) (*fieldpath.Set, error) {
	value, err := e.toTyped(n, typed.AllowDuplicates)
	if err != nil {
		return nil, err
	}
	return value.ToFieldSet()
}

func (e *endpoint) apiVersion() fieldpath.APIVersion {
	return fieldpath.APIVersion(e.kind.GroupVersion().String())
}

// oneVersion is the converter for a merge whose sides were already brought to the same version.
type oneVersion struct{}

func (oneVersion) Convert(object *typed.TypedValue, _ fieldpath.APIVersion) (*typed.TypedValue, error) {
	return object, nil
}

func (oneVersion) IsMissingVersionError(error) bool { return false }

// mergeOnClient returns the object that kubectl's three-way patch makes of a manifest and the previous state.
func (e *endpoint) mergeOnClient(manifest *yaml.Node, previous *previousState) (*yaml.Node, error) {
	if previous.guessed {
		return nil, errors.New("the previous state has no record of what was applied")
	}
	// kubectl adds its own annotation, so its patch never removes the annotations as a whole.
	modified := yamlnode.Copy(manifest)
	metadata := yamlnode.Get(modified, "metadata")
	if yamlnode.IsMapping(metadata) && yamlnode.IsNull(yamlnode.Get(metadata, "annotations")) {
		yamlnode.Set(metadata, "annotations", yamlnode.NewMapping())
	}
	patched, err := e.threeWayPatch(mergeSides{previous.owned, modified, previous.before})
	if err != nil {
		return nil, err
	}
	var merged map[string]any
	err = json.Unmarshal(patched, &merged)
	return yamlnode.FromValue(merged), err
}

func (e *endpoint) threeWayPatch(sides mergeSides) ([]byte, error) {
	if e.custom != nil {
		original, modified, current := sides.toJSON()
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(original, modified, current)
		if err != nil {
			return nil, err
		}
		return jsonpatch.MergePatch(current, patch)
	}
	schema := must(strategicpatch.NewPatchMetaFromStruct(must(legacyscheme.Scheme.New(e.kind))))
	if hasLongList(sides.modified, sides.current) {
		sides = mergeSides{yamlnode.Copy(sides.original), yamlnode.Copy(sides.modified), yamlnode.Copy(sides.current)}
		sides.mergeLongLists(schema)
	}
	return sides.strategicMerge(schema)
}

// restoreNulls puts the manifest's nulls back into a merged object. A custom resource's schema may allow
// and require them, and server-side apply stores a label without a value as an empty string.
func restoreNulls(merged, manifest *yaml.Node) {
	if items := yamlnode.Items(merged); len(items) == len(yamlnode.Items(manifest)) {
		for i, item := range items {
			restoreNulls(item, manifest.Content[i])
		}
	}
	if !yamlnode.IsMapping(merged) {
		return
	}
	mergedValue := yamlnode.Lookup(merged)
	for key, value := range yamlnode.Entries(manifest) {
		if kept := mergedValue(key); kept != nil {
			restoreNulls(kept, value)
		} else if yamlnode.IsNull(value) {
			merged.Content = append(merged.Content, yamlnode.NewString(key), value)
		}
	}
}

// keepAddedTolerations puts back the tolerations that admission added to a Pod, since it would add them again.
// It does nothing if the manifest changes the tolerations that its author wrote.
func keepAddedTolerations(merged *yaml.Node, previous *previousState) {
	tolerations := func(pod *yaml.Node) *yaml.Node { return yamlnode.Get(pod, "spec", "tolerations") }
	had, wanted := tolerations(previous.before), tolerations(merged)
	keepsOwn := previous.guessed || containsAll(wanted, tolerations(previous.owned))
	spec := yamlnode.Get(merged, "spec")
	if had != nil && yamlnode.IsMapping(spec) && containsAll(had, wanted) && keepsOwn {
		yamlnode.Set(spec, "tolerations", had)
	}
}

func containsAll(list, part *yaml.Node) bool {
	for _, wanted := range yamlnode.Items(part) {
		isWanted := func(item *yaml.Node) bool { return yamlnode.Equal(wanted, item) }
		if !slices.ContainsFunc(yamlnode.Items(list), isWanted) {
			return false
		}
	}
	return true
}
