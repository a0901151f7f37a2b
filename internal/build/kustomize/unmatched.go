package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/build/bootstrap"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// entry is a patch, an entry of images or a transformer, as a kustomization or a controller's object has it.
type entry struct {
	entryID
	within *manifest.Object
	node   *yaml.Node
}

// reviewSettings returns a review that reports the patches and the entries of images that match nothing.
func (b *build) reviewSettings() unit.Built {
	if !slices.ContainsFunc(b.layers, (*layer).selectsObjects) {
		return unit.Built{}
	}
	return unit.ReviewSettings(b.input.Files, b.settings)
}

func (l *layer) selectsObjects() bool {
	hasTarget := func(patch types.Patch) bool { return patch.Target != nil }
	hasOthers := len(l.Images)+len(l.PatchesJson6902)+len(l.builtInTransformers) > 0
	return hasOthers || slices.ContainsFunc(l.Patches, hasTarget)
}

// settings lists the build's entries that select objects, and marks the ones that match nothing.
func (b *build) settings() (settings []unit.Setting) {
	t := &trace{}
	entries := flatMap(b.layers, (*layer).entries)
	if b.hasAllObjects() {
		t = newTrace(b)
	} else { // a base has the same objects in every build, so the other builds decide whether its entries match
		entries = without(entries, func(e entry) bool { return e.layer != b.root && !e.isReusable() })
	}
	for _, e := range entries {
		s := unit.Setting{List: "kustomization", Location: e.location}
		if e.isAdded() {
			s.List = e.list
		}
		if missed, isMiss := t.misses[e.entryID]; isMiss && !t.hits[e.entryID] && !b.mayMatchLater(e, missed) {
			s.Unused = func(others []*unit.Unit) finding.Finding { return b.unmatched(e, missed, others) }
		}
		settings = append(settings, s)
	}
	return settings
}

// hasAllObjects reports whether the build saw every object that its settings will be applied to.
func (b *build) hasAllObjects() bool {
	if b.request == nil {
		return b.result.Missing == unit.Nothing && b.root.Kind != types.ComponentKind
	}
	hasAllGiven := b.givenObjects == nil || b.givenObjects.Missing == unit.Nothing
	return b.result.Missing == unit.Nothing && hasAllGiven && !b.request.IsPartial && !b.request.Preprocessed
}

// entries pairs the decoded entries with their text. It leaves out a list whose key is spelt in another case.
func (l *layer) entries() (all []entry) {
	if !l.selectsObjects() {
		return nil
	}
	written := func(list string) (entries []entry) {
		for _, root := range l.roots() {
			for _, node := range yamlnode.Items(root.Get(list)) {
				entries = append(entries, entry{entryID{l, list, len(entries)}, root, node})
			}
		}
		return entries
	}
	if patches := written("patches"); len(patches) == len(l.Patches) {
		all = patches
	}
	if patches := written("patchesJson6902"); len(patches) == len(l.PatchesJson6902) {
		all = append(all, patches...)
	}
	for i, e := range written("images") {
		name := yamlnode.TextAt(e.node, "name")
		if e.isAdded() { // it was merged into the folder's entry of that name
			i = slices.IndexFunc(l.Images, func(image types.Image) bool { return image.Name == name })
		}
		e.index = i
		all = append(all, e)
	}
	for i, config := range l.builtInTransformers {
		all = append(all, entry{entryID{l, transformersList, i}, config.Object, config.Node})
	}
	return all
}

// isReusable reports whether other builds may try an entry on other objects.
func (e entry) isReusable() bool {
	return e.layer.Kind == types.ComponentKind || e.list == transformersList
}

func (e entry) isAdded() bool { return e.within == e.layer.added }

func (e entry) location() finding.Location { return e.within.Location(e.within.Steps(e.node)) }

// mayMatchLater reports whether an entry that missed may match in a real deployment. It may if it has a variable that
// is yet to be filled in, or targets a custom kind beside a chart, which may make that kind only where its CRD exists.
func (b *build) mayMatchLater(e entry, missed miss) bool {
	if hasVariable(missed.String()) && (e.isAdded() || !b.keepsVariables()) {
		return true
	}
	if missed.target == nil || missed.target.Kind == "" || manifest.IsBuiltInKind(missed.target.Kind) {
		return false
	}
	isRendered := func(o tracedObject) bool { return o.isRendered }
	hasChart := b.givenObjects != nil || slices.ContainsFunc(missed.objects, isRendered)
	return hasChart && !missed.hasKind() && missed.nearKind() == ""
}

// unmatched returns the finding for an entry that matches nothing.
// It is the zero Finding if the user cannot change the entry, or if builds outside the input may share it.
func (b *build) unmatched(e entry, missed miss, others []*unit.Unit) finding.Finding {
	at := cmp.Or(
		yamlnode.Get(e.node, "target"),
		yamlnode.Get(e.node, "name"),
		yamlnode.Get(e.node, "imageTag", "name"),
		e.node,
	)
	location := e.within.Location(e.within.Steps(at))
	real := b.input.Files.RealPath(location.File)
	switch {
	case e.isAdded() && !b.input.IsListed(real):
	case b.input.Mounts.Contains(real) || b.input.Cache.Contains(b.input.Files, real):
	case !e.isAdded() && b.mayMatchOutside(e.layer):
	case e.list == transformersList && bootstrap.IsMentionedOutside(b.input, "transformers:"):
	case missed.target == nil:
		f := finding.New(finding.UnmatchedSetting, "no image is named %q, so this entry does nothing", missed.image)
		return f.In(location).WithHelp(missed.imageHelp(others))
	case missed.isGeneralPolicy(e):
	default:
		f := finding.New(finding.UnmatchedSetting, "the patch for %s matches no object", missed)
		return f.In(location).WithHelp(missed.patchHelp(e, others))
	}
	return finding.Finding{}
}

// mayMatchOutside reports whether a build outside the input may give a kustomization other objects. Such a build
// may use a component, or add components to the root. Any other kustomization has the same objects in every build.
func (b *build) mayMatchOutside(own *layer) bool {
	isNamedOutside := func(words ...string) bool {
		return bootstrap.IsMentionedOutside(b.input, append(words, "components:")...)
	}
	if own.Kind != types.ComponentKind {
		path, err := filepath.Rel(b.input.Files.CheckoutOf(own.folder), own.folder)
		return own == b.root && b.request == nil && err == nil && isNamedOutside("path:", filepath.ToSlash(path))
	}
	return slices.ContainsFunc(b.layers, func(l *layer) bool {
		leadsToOwn := l.Kind == types.ComponentKind && slices.Contains(l.all(), own)
		return leadsToOwn && (!b.input.IsListed(l.real) || isNamedOutside(filepath.Base(l.folder)))
	})
}

// String says what the entry looks for.
func (m miss) String() string {
	if m.target == nil {
		return m.image
	}
	parts := []string{m.target.Kind, m.target.Name}
	for _, field := range targetFields {
		if text := *field.in(m.target); text != "" && field.phrase != "" {
			parts = append(parts, field.phrase, text)
		}
	}
	if m.target.Kind+m.target.Name == "" {
		parts[0] = "anything"
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
