package fn

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// targetPaths lead to the selectors in a kustomization that may match nothing without failing the build.
var targetPaths = [][]string{
	{"patches", "*", "target"},
	{"patchesJson6902", "*", "target"},
	{"replacements", "*", "targets", "*", "select"},
	{"replacements", "*", "targets", "*", "reject", "*"},
}

// target is a selector of a kustomization that names a namespace.
type target struct {
	kustomization         *manifest.Object
	node                  *yaml.Node
	kind, name, namespace *regexp.Regexp
}

// lostTargets reports the targets that select an object by the namespace that the edit moves it out of.
func (e *overlayEdit) lostTargets(to string, original, rendered *manifest.Batch) (findings []finding.Finding) {
	if to == "" {
		return nil
	}
	var moved map[string][]objectID
	for _, overlay := range e.overlays {
		for _, t := range targetsOf(overlay) {
			if moved == nil {
				moved = e.movedObjects(original, rendered)
			}
			if !t.namespace.MatchString(to) && t.selectsAny(overlay, moved) {
				const message = "this still selects namespace %q, so it no longer matches the objects that move to %q"
				at := yamlnode.Get(t.node, "namespace")
				location := t.kustomization.Location(t.kustomization.Steps(at))
				f := finding.New(finding.ReferenceStays, message, at.Value, to).In(location)
				findings = append(findings, f.WithHelp("change it by hand, or remove it"))
			}
		}
	}
	return findings
}

// movedObjects returns the old IDs of the objects that leave their namespace, by the real path of their file.
func (e *overlayEdit) movedObjects(original, rendered *manifest.Batch) map[string][]objectID {
	moved := map[string][]objectID{}
	for i, document := range original.Documents {
		path := e.in.listed.Files.RealPath(document.Source.Name)
		results := rendered.Parse(i).Objects
		for _, object := range original.Parse(i).Objects {
			hasMoved := func(result *manifest.Object) bool {
				isSame := result.Kind == object.Kind && result.Name() == object.Name()
				return isSame && result.Namespace() != object.Namespace()
			}
			if slices.ContainsFunc(results, hasMoved) {
				moved[path] = append(moved[path], idOf(object))
			}
		}
	}
	return moved
}

func targetsOf(overlay *kustomize.Overlay) (targets []target) {
	for _, kustomization := range overlay.Kustomizations {
		for _, path := range targetPaths {
			yamlnode.Select(kustomization.Node, path, func(n *yaml.Node) {
				if yamlnode.TextAt(n, "namespace") != "" {
					targets = append(targets, target{
						kustomization: kustomization,
						node:          n,
						kind:          patternAt(n, "kind"),
						name:          patternAt(n, "name"),
						namespace:     patternAt(n, "namespace"),
					})
				}
			})
		}
	}
	return targets
}

// patternAt reads a field of a selector, which is a regular expression for the whole value.
func patternAt(selector *yaml.Node, key string) *regexp.Regexp {
	text := cmp.Or(yamlnode.TextAt(selector, key), ".*")
	if pattern, err := regexp.Compile("^(?:" + text + ")$"); err == nil {
		return pattern
	}
	return regexp.MustCompile("^" + regexp.QuoteMeta(text) + "$")
}

func (t target) selectsAny(overlay *kustomize.Overlay, byFile map[string][]objectID) bool {
	for path := range overlay.Resources {
		if slices.ContainsFunc(byFile[path], t.selects) {
			return true
		}
	}
	return false
}

// selects reports whether the target matches an object. It allows for a prefix or a suffix that a base may add.
func (t target) selects(id objectID) bool {
	hasName := t.name.MatchString(id.name) || strings.Contains(yamlnode.TextAt(t.node, "name"), id.name)
	return hasName && t.kind.MatchString(id.kind.Kind) && t.namespace.MatchString(cmp.Or(id.namespace, "default"))
}
