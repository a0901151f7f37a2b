package kustomize

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// patch is a strategic merge patch or a list of JSON 6902 operations, with its location.
type patch struct {
	// Object is nil for an inline patch that is empty or has faults.
	*manifest.Object
	faults []finding.Finding
	target *yaml.Node
	// inline is the node that holds the patch's text, if the patch is written inside a kustomization.
	inline *yaml.Node
	// within is that kustomization.
	within *manifest.Object
}

// patches lists the layer's patches in the order in which they apply.
func (l *layer) patches() (patches []patch) {
	for _, kustomization := range append(l.roots(), l.renderSettings()...) {
		for _, list := range []string{"patchesStrategicMerge", "patches", "patchesJson6902"} {
			for _, entry := range yamlnode.Items(kustomization.Get(list)) {
				patches = append(patches, l.patchesOfEntry(kustomization, entry)...)
			}
		}
	}
	return patches
}

// patchesOfEntry returns a patch for each document that an entry has inline or names by its path.
func (l *layer) patchesOfEntry(kustomization *manifest.Object, entry *yaml.Node) (patches []patch) {
	target := yamlnode.Get(entry, "target")
	for _, root := range l.settingRoots(yamlnode.TextAt(entry, "path") + yamlnode.Text(entry)) {
		patches = append(patches, patch{Object: root, target: target})
	}
	inline := yamlnode.Get(entry, "patch")
	if isInline(yamlnode.Text(entry)) {
		inline = entry
	}
	for _, tree := range inlineFile(yamlnode.Text(inline)).trees() {
		p := patch{faults: manifest.FlawsOf(tree), target: target, inline: inline, within: kustomization}
		if tree.Root != nil {
			p.Object = manifest.WholeTree(tree)
		}
		patches = append(patches, p)
	}
	return patches
}

// settingRoots returns the documents of the file that an entry names.
func (l *layer) settingRoots(entry string) []*manifest.Object {
	if f := l.filesByEntry[entry]; f != nil {
		return f.roots()
	}
	return nil
}

// selects reports whether a target's kind and name may match the built object. The object's name may have had
// a prefix or a suffix when the target ran, so unless exact is set, a part of the name will do.
func (s subject) selects(kind, name string, exact bool) bool {
	hasName := func(o *manifest.Object) bool { return o != nil && matches(name, o.Name(), exact) }
	return matches(kind, s.built.Kind, true) && (hasName(s.built) || hasName(s.source))
}

// matches reports whether one of kustomize's patterns matches the whole of a text, or else any part of it.
// An empty pattern matches everything.
func matches(pattern, text string, whole bool) bool {
	switch {
	case pattern == "":
		return true
	case isLiteral(pattern):
		return pattern == text || !whole && strings.Contains(text, pattern)
	case whole:
		pattern = "^(?:" + pattern + ")$"
	}
	found, _ := regexp.MatchString(pattern, text)
	return found
}

func (p patch) isFor(s subject, exact bool) bool {
	switch {
	case p.Object == nil:
		return false
	case p.target == nil:
		return s.selects(yamlnode.TextAt(p.Node, "kind"), regexp.QuoteMeta(p.Name()), exact)
	}
	return s.selects(yamlnode.TextAt(p.target, "kind"), yamlnode.TextAt(p.target, "name"), exact)
}

// find returns the steps to where the patch sets the built node, or nil.
func (p patch) find(r renameTracker, steps []yamlnode.Step, exact bool, isMadeFrom nodeMatcher) []yamlnode.Step {
	if !yamlnode.IsList(p.Node) {
		return r.findSource(p.Object, p.Node, steps, isMadeFrom)
	}
	pointsAlong := func(token string, step yamlnode.Step) bool {
		if yamlnode.IsList(step.Parent) {
			return token == "-" || token == strconv.Itoa(step.Index) || !exact // later patches move items
		}
		return yamlnode.UnescapePointer(token) == step.Key()
	}
	for _, operation := range slices.Backward(p.Node.Content) {
		value := yamlnode.Get(operation, "value")
		tokens := strings.Split(yamlnode.TextAt(operation, "path"), "/")[1:]
		if value == nil || len(tokens) > len(steps) || !slices.EqualFunc(tokens, steps[:len(tokens)], pointsAlong) {
			continue
		}
		rest := steps[len(tokens):]
		found := r.findSource(p.Object, value, rest, isMadeFrom)
		if found != nil || len(rest) == 0 && isMadeFrom(value, steps[len(steps)-1].Node()) {
			return append(p.Steps(value), found...)
		}
	}
	return nil
}

// location returns where a node of the patch was written.
func (p patch) location(steps []yamlnode.Step) finding.Location { return p.inFile(p.Location(steps)) }

// locateFault is like location, but puts a wrong key on the path of the JSON 6902 operation that adds it.
func (p patch) locateFault(s subject, steps []yamlnode.Step) finding.Location {
	const toValue = 2 // the steps to an operation, and to its value
	if !yamlnode.IsList(p.Node) || len(steps) != toValue || s.fault != finding.OfKey {
		return p.location(steps)
	}
	return p.location(p.Steps(yamlnode.Get(steps[0].Node(), "path")))
}

// inFile converts a location in an inline patch's text to a location in the kustomization.
func (p patch) inFile(inPatch finding.Location) finding.Location {
	if p.inline == nil {
		return inPatch
	}
	return p.within.Location(p.within.Steps(p.inline)).Within(inPatch)
}

func isLiteral(pattern string) bool { return pattern != "" && regexp.QuoteMeta(pattern) == pattern }
