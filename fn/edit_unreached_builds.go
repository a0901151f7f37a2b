package fn

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/imagetable"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/render"
)

// changesMoreThanImages reports whether the settings ask for something that a promotion does not check.
func changesMoreThanImages(config render.Config) bool {
	setsPullPolicy := func(rule render.Image) bool { return rule.PullPolicy != "" }
	return changesEveryObject(config) ||
		len(config.Patches)+len(config.Drop) > 0 ||
		slices.ContainsFunc(config.Images, setsPullPolicy)
}

// buildComparison finds what rendering an overlay's build would change, but editing its files does not.
// That is the content which a patch, a generator or a setting of the kustomization adds.
type buildComparison struct {
	*overlayEdit
	config  render.Config
	overlay *kustomize.Overlay
	// before and after are built from the files as they are, and as edited.
	before, after *unit.Unit
}

// unreachedInBuilds compares each overlay's build before and after the edit, and reports the changes that it lacks.
func (e *overlayEdit) unreachedInBuilds(
	config render.Config, renderer stage.Renderer, before, after []*unit.Unit,
) (findings []finding.Finding, _ error) {
	if !changesMoreThanImages(config) {
		return nil, nil
	}
	for i, overlay := range e.overlays {
		if before[i].Missing != unit.Nothing || after[i].Missing != unit.Nothing {
			continue
		}
		comparison := buildComparison{
			overlayEdit: e,
			config:      config,
			overlay:     overlay,
			before:      before[i],
			after:       after[i],
		}
		found, err := comparison.run(renderer)
		if err != nil {
			return nil, err
		}
		findings = append(findings, found...)
	}
	return findings, nil
}

func (c buildComparison) run(renderer stage.Renderer) (findings []finding.Finding, _ error) {
	present := c.before.Documents()
	if len(c.config.Patches) > 0 {
		present = present.Map(c.withOriginalNames)
	}
	rendering, err := renderer(c.in.listed.Context, present)
	if err != nil {
		return nil, err
	}
	rendering.Images.Exempt(func(*manifest.Object, imagetable.Field) bool { return true })
	edited := map[objectID]*manifest.Object{}
	for _, object := range c.after.Documents().Objects() {
		edited[idOf(object)] = object
	}
	for i := range present.Documents {
		// A build has one object in each document.
		if objects := present.Keep(i).Objects; len(objects) == 1 {
			findings = append(findings, c.compare(objects[0], rendering.Documents.Parse(i).Objects, edited)...)
		}
	}
	return findings, nil
}

// withOriginalNames annotates each object with its name in the files, as kustomize does for a plugin,
// since patches match by that name.
func (c buildComparison) withOriginalNames(_ int, document *manifest.Parsed) *manifest.Parsed {
	annotated := document.Edit()
	for i, object := range annotated.Objects {
		original := c.before.Original(document.Objects[i])
		if original == nil {
			continue
		}
		if !yamlnode.IsMapping(object.Get("metadata", "annotations")) {
			yamlnode.Set(object.Get("metadata"), "annotations", yamlnode.NewMapping())
		}
		annotations := object.Get("metadata", "annotations")
		yamlnode.Set(annotations, host.PreviousNamesAnnotation, yamlnode.NewString(original.Name()))
		yamlnode.Set(annotations, host.PreviousNamespacesAnnotation, yamlnode.NewString(original.Namespace()))
	}
	return annotated
}

type objectID struct {
	kind            schema.GroupKind
	namespace, name string
}

func idOf(o *manifest.Object) objectID { return objectID{o.GroupKind(), o.Namespace(), o.Name()} }

// compare reports where an object's edited build falls short. present is the object as it is built now,
// and rendered is what rendering makes of it: one object, or none if it is dropped.
func (c buildComparison) compare(
	present *manifest.Object, rendered []*manifest.Object, edited map[objectID]*manifest.Object,
) (findings []finding.Finding) {
	got := edited[idOf(present)]
	if len(rendered) == 0 {
		if got == nil || c.isAccountedFor(got, got.Node) {
			return nil
		}
		const message = "this %s stays in the build, since an edit of files does not reach it"
		f := got.Finding(finding.UnmatchedSetting, got.Node, message, got.Kind)
		return []finding.Finding{f.WithHelp(unreachedHelp)}
	}
	if got == nil {
		got = edited[idOf(rendered[0])]
	}
	if got == nil {
		return nil // its name has changed, as when it ends in a hash
	}
	for _, field := range staleFields(present.Node, rendered[0].Node, got.Node) {
		rule := finding.UnmatchedSetting
		if c.config.Namespace != "" && strings.Contains(yamlnode.Text(field.wanted), c.config.Namespace) {
			rule = finding.ReferenceStays
		}
		// An overlay's own namespace has one finding for all its objects.
		if rule == finding.ReferenceStays && c.overlay.Namespace != "" || c.isAccountedFor(got, field.at) {
			continue
		}
		const message = "the build does not get the change to %s, since an edit of files does not reach it here"
		f := got.Finding(rule, field.at, message, field.key)
		findings = append(findings, f.WithHelp(unreachedHelp))
	}
	return findings
}

const unreachedHelp = "make the change here by hand, or render without --in-place and --diff"

// isAccountedFor reports whether a node needs no finding of its own. That is so if it comes from a resource file that
// rendering has seen, or from one outside the paths, since there is one finding for all of those.
func (c buildComparison) isAccountedFor(object *manifest.Object, n *yaml.Node) bool {
	location := c.after.Locate(unit.FieldAt(object, object.Steps(n)))
	if !c.isBuilt(location.File) {
		return false
	}
	return changesEveryObject(c.config) || c.isEditable[c.in.listed.Files.RealPath(location.File)]
}

// staleField is a field that rendering changes, but that the edited files still build with its old value.
type staleField struct {
	key string
	// at is the field's value in the edited build or, if it is absent, the mapping that lacks it.
	at, wanted *yaml.Node
}

// staleFields compares a mapping as it is built now, as rendering wants it, and as the edited files build it.
// A field with a third value is not stale, since a kustomization may add to a change.
func staleFields(present, wanted, got *yaml.Node) (stale []staleField) {
	inPresent := yamlnode.Lookup(present)
	inWanted := yamlnode.Lookup(wanted)
	inGot := yamlnode.Lookup(got)
	keys := append(yamlnode.Keys(present), yamlnode.Keys(wanted)...)
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if inGot(key) == nil && inPresent(key) == nil {
			stale = append(stale, staleField{key: key, at: got, wanted: inWanted(key)})
		} else {
			stale = append(stale, staleWithin(key, inPresent(key), inWanted(key), inGot(key))...)
		}
	}
	return stale
}

func staleWithin(key string, present, wanted, got *yaml.Node) (stale []staleField) {
	isListLikePresent := func(n *yaml.Node) bool { return yamlnode.IsList(n) && len(n.Content) == len(present.Content) }
	switch {
	case yamlnode.Equal(present, wanted):
	case yamlnode.IsMapping(present) && yamlnode.IsMapping(wanted) && yamlnode.IsMapping(got):
		return staleFields(present, wanted, got)
	case yamlnode.IsList(present) && isListLikePresent(wanted) && isListLikePresent(got):
		for i, item := range present.Content {
			stale = append(stale, staleWithin(key, item, wanted.Content[i], got.Content[i])...)
		}
	case yamlnode.Equal(present, got):
		return []staleField{{key: key, at: got, wanted: wanted}}
	}
	return stale
}
