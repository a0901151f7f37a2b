package imagetable

import (
	"cmp"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Field is where an object names one image.
type Field struct {
	// Node contains the image, or only its name if the tag and the other parts are separate fields.
	// It is nil for a container without an image.
	Node *yaml.Node
	// Container is zero outside pod templates. ContainerName is also set for similar things, such as a Tekton step.
	Container     pods.Container
	ContainerName string
	// InValues is set if the field is one of a chart's values, which the chart may complete.
	InValues bool
	// Prefix is the start of the name that the chart is assumed to add from another of its values, or "".
	Prefix string
	// NameIsGuess is set if only the chart knows the whole name. A new name must not be written then.
	NameIsGuess bool

	parts *parts
	// within is set if Node is not a node of the object, but was parsed from one of its strings.
	within *inlineValues
}

// parts are the fields beside an image's name. Each may be nil.
type parts struct {
	registry, tag, digest *yaml.Node
	// parent is the mapping to which a missing part is added. It is nil if none can be added.
	parent *yaml.Node
	// bareDigest is set if the digest is written without "sha256:".
	bareDigest bool
}

// The keys that charts use for the parts. The first of each list is the usual one.
var (
	registryKeys = []string{"registry", "imageRegistry", "defaultRegistry", "hub"}
	tagKeys      = []string{"tag", "imageTag", "version"}
	digestKeys   = []string{"digest", "imageDigest", "sha"}
)

const sha256 = "sha256:"

func partsIn(mapping *yaml.Node) *parts {
	p := &parts{
		parent:   mapping,
		registry: registryIn(mapping),
		tag:      scalarAt(mapping, tagKeys),
		digest:   scalarAt(mapping, digestKeys),
	}
	isUnderSHA := p.digest != nil && p.digest == yamlnode.Get(mapping, "sha")
	p.bareDigest = isUnderSHA && !strings.HasPrefix(p.digest.Value, sha256)
	return p
}

// registryIn returns the first registry that is not empty, since charts fall back from an empty one to the next.
func registryIn(mapping *yaml.Node) *yaml.Node {
	for _, key := range registryKeys {
		if n := yamlnode.Get(mapping, key); yamlnode.Text(n) != "" && n.Tag == yamlnode.StringTag {
			return n
		}
	}
	return nil
}

// scalarAt returns the value of the first key that has a scalar, or nil.
func scalarAt(mapping *yaml.Node, keys []string) *yaml.Node {
	for _, key := range keys {
		if n := yamlnode.Get(mapping, key); n != nil && n.Kind == yaml.ScalarNode {
			return n
		}
	}
	return nil
}

// NodeToBlame returns the node of the object at which a finding about the image is reported.
func (f Field) NodeToBlame() *yaml.Node {
	if f.within != nil {
		return f.within.node
	}
	return cmp.Or(f.Node, f.Container.Node)
}

// Narrow takes the location of NodeToBlame. If that is a block of values, it returns the image's own line in it.
func (f Field) Narrow(location finding.Location) finding.Location {
	if f.within == nil {
		return location
	}
	steps := yamlnode.StepsBetween(f.within.tree.Root, f.Node)
	return location.Within(manifest.WholeTree(f.within.tree).Location(steps))
}

// HasNode reports whether a node is the image or one of its parts.
func (f Field) HasNode(n *yaml.Node) bool {
	return n == f.Node || f.parts != nil && (n == f.parts.registry || n == f.parts.tag || n == f.parts.digest)
}

// IsWithin reports whether a node is the block of values that the image was read from.
func (f Field) IsWithin(n *yaml.Node) bool { return f.within != nil && f.within.node == n }

// Image returns the whole reference, with each part as it is written.
func (f Field) Image() image.Reference {
	r := image.Split(yamlnode.Text(f.Node))
	if start := cmp.Or(f.Prefix, f.ownRegistry()); start != "" {
		r.Name = strings.TrimSuffix(start, "/") + "/" + r.Name
	}
	if f.parts == nil || f.hasVersion() {
		return r
	}
	r.Tag, r.Digest, _ = strings.Cut(yamlnode.Text(f.parts.tag), "@")
	if strings.HasPrefix(r.Tag, sha256) {
		r.Digest = r.Tag
		r.Tag = ""
	}
	if digest := yamlnode.Text(f.parts.digest); digest != "" {
		r.Digest = digest
		if f.parts.bareDigest {
			r.Digest = sha256 + digest
		}
	}
	return r
}

func (f Field) ownRegistry() string {
	if f.parts == nil {
		return ""
	}
	return yamlnode.Text(f.parts.registry)
}

// hasVersion reports whether the tag or the digest is in the same string as the name.
func (f Field) hasVersion() bool { return image.Split(f.Node.Value).Name != f.Node.Value }

// Accepts reports whether it is safe to write an image into the field.
func (f Field) Accepts(to image.Reference) bool { return !f.NameIsGuess || to.Name == f.Image().Name }

// Set writes an image in the shape that the field has.
func (f Field) Set(to image.Reference) error {
	switch {
	case f.Container.Node != nil:
		yamlnode.SetAfter(f.Container.Node, "name", "image", to.String())
	case f.parts == nil:
		to.Name = strings.TrimPrefix(to.Name, f.Prefix+"/")
		yamlnode.SetText(f.Node, to.String())
	default:
		if err := f.setParts(to); err != nil {
			return err
		}
	}
	if f.within != nil {
		return f.within.write()
	}
	return nil
}

func (f Field) setParts(to image.Reference) error {
	from := f.Image()
	inNode := image.Split(f.Node.Value)
	if to.Name != from.Name {
		inNode.Name = f.parts.setRegistry(to.Name, inNode.Name)
	}
	if f.hasVersion() {
		inNode.Tag = to.Tag
		inNode.Digest = to.Digest
	} else if err := f.parts.setVersion(from, to); err != nil {
		return err
	}
	yamlnode.SetText(f.Node, inNode.String())
	return nil
}

// setRegistry writes the start of a new name to the registry field, and returns the rest of the name.
// It splits the name so that the repository stays the same, if it can.
func (p *parts) setRegistry(name, repository string) (rest string) {
	if yamlnode.Text(p.registry) == "" {
		return name
	}
	registry, kept := strings.CutSuffix(name, "/"+repository)
	if !kept {
		registry, repository, _ = strings.Cut(image.Qualify(name), "/")
	}
	yamlnode.SetText(p.registry, registry)
	return repository
}

func (p *parts) setVersion(from, to image.Reference) error {
	// A chart replaces an empty tag with its own default, so the old tag is kept if only a digest is set.
	tag := cmp.Or(to.Tag, from.Tag)
	digest := to.Digest
	if tag == from.Tag && digest == from.Digest {
		return nil
	}
	// Most charts without a field for the digest take it after the tag.
	if digest != "" && tag != "" && p.digest == nil {
		tag += "@" + digest
		digest = ""
	}
	if p.bareDigest {
		digest = strings.TrimPrefix(digest, sha256)
	}
	return cmp.Or(p.set(p.tag, tagKeys[0], tag), p.set(p.digest, digestKeys[0], digest))
}

func (p *parts) set(n *yaml.Node, key, value string) error {
	switch {
	case value == yamlnode.Text(n):
	case n != nil:
		yamlnode.SetText(n, value)
	case p.parent == nil:
		return errors.New("there is no parameter for its " + key)
	default:
		yamlnode.SetAfter(p.parent, "repository", key, value)
	}
	return nil
}
