package render

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/openapi"
)

// patch is one document of an entry of Config.Patches.
type patch struct {
	index    int
	selector types.Selector
	// own says that the selector is the patch's own kind and name.
	own bool
	// A patch has either merge or operations.
	merge      *yaml.Node
	operations []operation
}

func (p *patch) deletes() bool { return yamlnode.TextAt(p.merge, directive) == "delete" }

func readPatches(entries []types.Patch) (patches []patch, err error) {
	multiplied := 0
	for i, entry := range entries {
		read, err := readPatch(entry, &multiplied)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cmp.Or(entry.Path, fmt.Sprintf("patches[%d]", i)), err)
		}
		for _, p := range read {
			p.index = i
			patches = append(patches, p)
		}
	}
	return patches, nil
}

// readPatch adds to the count of what the aliases of all patches multiply.
func readPatch(entry types.Patch, multiplied *int) (patches []patch, err error) {
	text := []byte(entry.Patch)
	if (entry.Patch == "") == (entry.Path == "") {
		return nil, errors.New("give either patch or path")
	}
	if entry.Path != "" {
		if text, err = files.ReadGiven(files.Disk(nil), entry.Path); err != nil {
			return nil, cmp.Or(errors.Unwrap(err), err) // the caller names the path
		}
	}
	source, err := yamltext.NewSource(entry.Path, text)
	if err != nil {
		return nil, err
	}
	*multiplied += source.Multiplied().Bytes
	if *multiplied > yamltext.MaxObject {
		return nil, errors.New("what aliases multiply in the patches is over the limit of 16 MiB")
	}
	for _, document := range source.Documents() {
		tree := document.Parse()
		if len(tree.Flaws) > 0 {
			return nil, fmt.Errorf("line %d: %s", tree.Flaws[0].Span.Line, tree.Flaws[0].Message)
		}
		if tree.Root == nil {
			continue
		}
		roots := []*yaml.Node{tree.Root}
		if yamlnode.TextAt(tree.Root, "kind") == "List" {
			roots = yamlnode.Items(yamlnode.Get(tree.Root, "items"))
		}
		for _, root := range roots {
			p, err := newPatch(yamlnode.Detach(root), entry)
			if err != nil {
				return nil, err
			}
			patches = append(patches, p)
		}
	}
	if patches == nil {
		return nil, errors.New("the patch is empty")
	}
	return patches, nil
}

func newPatch(root *yaml.Node, entry types.Patch) (p patch, err error) {
	if root.Style&yaml.FlowStyle != 0 {
		yamlnode.Unstyle(root) // a patch in JSON must not bring its quotes and brackets into YAML
	}
	if entry.Target != nil {
		p.selector = *entry.Target
	}
	switch {
	case yamlnode.IsList(root) && entry.Target == nil:
		return p, errors.New("a JSON 6902 patch needs a target, which the configuration's patches list can give")
	case yamlnode.IsList(root):
		p.operations, err = readOperations(root)
		return p, err
	case !yamlnode.IsMapping(root):
		return p, fmt.Errorf("expected a mapping or a list of operations, found %s; name a file with path", yamlnode.Describe(root))
	}
	metadata := yamlnode.Get(root, "metadata")
	p.own = entry.Target == nil
	if p.own {
		if p.selector, err = ownTarget(root); err != nil {
			return p, err
		}
	}
	// These fields only select the object. The patch does not rename it.
	options := cmp.Or(entry.Options, &types.PatchArgs{})
	yamlnode.Delete(root, "apiVersion")
	yamlnode.Delete(metadata, "namespace")
	if !options.AllowKindChange {
		yamlnode.Delete(root, "kind")
	}
	if !options.AllowNameChange {
		yamlnode.Delete(metadata, "name")
	}
	p.merge = root
	return p, nil
}

func ownTarget(root *yaml.Node) (selector types.Selector, err error) {
	literal := func(keys ...string) string { return regexp.QuoteMeta(yamlnode.TextAt(root, keys...)) }
	selector.Kind, selector.Name, selector.Namespace = literal("kind"), literal("metadata", "name"), literal("metadata", "namespace")
	if group, _, ok := strings.Cut(yamlnode.TextAt(root, "apiVersion"), "/"); ok {
		selector.Group = group
	} else if group != "" {
		selector.Group = coreGroup
	}
	if selector.Kind == "" || selector.Name == "" {
		err = errors.New("a patch without a target needs kind and metadata.name")
	}
	return selector, err
}

// patcher is a patch at work on one input.
type patcher struct {
	patch
	target  *target
	matched atomic.Bool
}

func newPatchers(patches []patch, config *Config, catalog *openapi.Catalog) (patchers []*patcher, err error) {
	for _, p := range patches {
		target, err := newTarget(p.selector, config, catalog)
		if err != nil {
			return nil, fmt.Errorf("patches[%d]: %w", p.index, err)
		}
		target.anyScope = p.own
		target.unmoved = p.merge == nil || p.deletes() || yamlnode.Get(p.merge, "metadata", "name") != nil
		patchers = append(patchers, &patcher{patch: p, target: target})
	}
	return patchers, nil
}

// patch applies the patches to an edited tree, and adds their failures to its findings.
func (r *run) patch(tree *manifest.Parsed) (findings []finding.Finding) {
	tree.Remove(func(object *manifest.Object) (deleted bool) {
		var copied copyCount
		for i := r.nextPatcher(object, 0); i < len(r.patchers); i = r.nextPatcher(object, i+1) {
			p := r.patchers[i]
			if object.IsLocal() || !p.target.selects(object) {
				if !object.IsLocal() && !p.matched.Load() && p.target.mayHaveSelected(object) {
					p.matched.Store(true)
				}
				continue
			}
			p.matched.Store(true)
			if p.deletes() {
				return true
			}
			if err := p.apply(object, r.schemaOf(object), &copied); err != nil {
				at := object.Node
				if located := (*patchError)(nil); errors.As(err, &located) {
					at = located.at
				}
				findings = append(findings, object.Finding(finding.RenderFailed, at, "patches[%d]: %v", p.index, err))
			}
			object.Retype()
		}
		return false
	})
	return findings
}

// schemaOf uses a served version's schema for a built-in version that is not served, so that its lists are merged and not replaced.
func (r *run) schemaOf(object *manifest.Object) openapi.Schema {
	kind := r.catalog.Lookup(object.GroupVersionKind)
	if kind.Project() != "" {
		return openapi.Schema{} // a patch must not merge differently because the catalog gained a project
	}
	if versions := r.catalog.Versions(object.GroupKind()); kind == nil && len(versions) > 0 && versions[0].BuiltIn() {
		kind = versions[0]
	}
	return kind.Schema()
}

func (p *patch) apply(object *manifest.Object, schema openapi.Schema, copied *copyCount) (err error) {
	kept := keptFields(object, p.merge != nil)
	if isInKustomize(object) {
		defer recordRename(object, host.IDOf(object.Node))
	}
	if p.merge == nil {
		err = applyOperations(object.Node, p.operations, copied)
	} else {
		err = mergeObject(object.Node, p.merge, schema)
	}
	fillIn(object.Node, kept)
	return err
}

// hostAnnotations are how kustomize, kpt and Helm know an object again, and so is any under hostPrefix.
var hostAnnotations = []string{
	"config.kubernetes.io/path", "config.kubernetes.io/index", "config.k8s.io/id",
	host.OriginAnnotation, host.KustomizeAnnotation, "postrenderer.helm.sh/postrender-filename",
}

const hostPrefix = "internal.config.kubernetes.io/"

// keptFields is the part of an object that a patch cannot take away.
func keptFields(object *manifest.Object, withIdentity bool) *yaml.Node {
	var paths [][]string
	if withIdentity {
		paths = [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}}
	}
	for key := range yamlnode.Entries(object.Get("metadata", "annotations")) {
		if strings.HasPrefix(key, hostPrefix) || slices.Contains(hostAnnotations, key) {
			paths = append(paths, []string{"metadata", "annotations", key})
		}
	}
	kept := yamlnode.NewMapping()
	for _, path := range paths {
		value := object.Get(path...)
		if yamlnode.Text(value) == "" {
			continue
		}
		value = yamlnode.Copy(value)
		for _, key := range slices.Backward(path) {
			parent := yamlnode.NewMapping()
			yamlnode.Set(parent, key, value)
			value = parent
		}
		fillIn(kept, value)
	}
	return kept
}

// fillIn adds to a mapping what it lacks of another.
func fillIn(mapping, from *yaml.Node) {
	for key, value := range yamlnode.Entries(from) {
		if present := yamlnode.Get(mapping, key); yamlnode.IsNull(present) {
			yamlnode.Set(mapping, key, value)
		} else if yamlnode.IsMapping(present) {
			fillIn(present, value)
		}
	}
}

// patchError is a failure at a node of the patched object.
type patchError struct {
	at      *yaml.Node
	message string
}

func (e *patchError) Error() string { return e.message }

func failAt(at *yaml.Node, format string, args ...any) error {
	return &patchError{at, fmt.Sprintf(format, args...)}
}
