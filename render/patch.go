package render

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// patch is one document of an entry of Config.Patches.
type patch struct {
	index    int
	selector types.Selector
	// selfTargeted is set if the entry has no target, so that the selector is made of the patch's own kind and name.
	selfTargeted bool
	// A patch has either merge or operations.
	merge      *yaml.Node
	operations []operation
}

func (p *patch) deletes() bool { return yamlnode.TextAt(p.merge, directive) == "delete" }

func readPatches(entries []types.Patch) (patches []patch, err error) {
	aliasBytes := 0
	for i, entry := range entries {
		read, err := readPatch(entry, &aliasBytes)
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

// readPatch parses the patches of one entry. It adds the size of their expanded aliases to aliasBytes,
// which is limited for all entries together.
func readPatch(entry types.Patch, aliasBytes *int) (patches []patch, err error) {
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
	*aliasBytes += source.AliasExpansion().Bytes
	if *aliasBytes > yamltext.MaxObject {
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
		const message = "expected a mapping or a list of operations, found %s; name a file with path"
		return p, fmt.Errorf(message, yamlnode.Describe(root))
	}
	metadata := yamlnode.Get(root, "metadata")
	p.selfTargeted = entry.Target == nil
	if p.selfTargeted {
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

// ownTarget returns a selector for the object that a strategic merge patch itself names.
func ownTarget(root *yaml.Node) (selector types.Selector, err error) {
	literal := func(keys ...string) string { return regexp.QuoteMeta(yamlnode.TextAt(root, keys...)) }
	selector.Kind = literal("kind")
	selector.Name = literal("metadata", "name")
	selector.Namespace = literal("metadata", "namespace")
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
