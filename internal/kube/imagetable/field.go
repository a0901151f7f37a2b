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
	// Node has the image, or its name if the other parts stand beside it. It is nil for a container without an image.
	Node *yaml.Node
	// Container is zero outside pod templates. ContainerName is also set for the likes of a Tekton step.
	Container     pods.Container
	ContainerName string
	// InValues says that the field is one of a chart's values, which the chart may complete.
	InValues bool
	// Prefix is the start of the name that the chart is taken to add from another of its values, or "".
	Prefix string
	// NameIsGuess says that only the chart could tell the whole name. A new one must not be written.
	NameIsGuess bool

	parts *parts
	// within is the text that Node was parsed from, if it is no node of the object itself.
	within *inlineValues
}

// parts are the fields beside an image's name. Each may be nil.
type parts struct {
	registry, tag, digest *yaml.Node
	// parent takes a part that is missing. It is nil if none can be added.
	parent *yaml.Node
	// bareDigest says that the digest is written without "sha256:".
	bareDigest bool
}

// The keys that the parts go by. The first of each is the usual one.
var (
	registryKeys = []string{"registry", "imageRegistry", "defaultRegistry", "hub"}
	tagKeys      = []string{"tag", "imageTag", "version"}
	digestKeys   = []string{"digest", "imageDigest", "sha"}
)

const sha256 = "sha256:"

func partsIn(mapping *yaml.Node) *parts {
	p := &parts{parent: mapping, registry: registryIn(mapping), tag: scalarAt(mapping, tagKeys), digest: scalarAt(mapping, digestKeys)}
	p.bareDigest = p.digest != nil && p.digest == yamlnode.Get(mapping, "sha") && !strings.HasPrefix(p.digest.Value, sha256)
	return p
}

// registryIn is the first registry that is not empty, since a chart then falls back on the next.
func registryIn(mapping *yaml.Node) *yaml.Node {
	for _, key := range registryKeys {
		if n := yamlnode.Get(mapping, key); yamlnode.Text(n) != "" && n.Tag == yamlnode.StringTag {
			return n
		}
	}
	return nil
}

// scalarAt is the value of the first of the keys that has a scalar.
func scalarAt(mapping *yaml.Node, keys []string) *yaml.Node {
	for _, key := range keys {
		if n := yamlnode.Get(mapping, key); n != nil && n.Kind == yaml.ScalarNode {
			return n
		}
	}
	return nil
}

// NodeToBlame is the node of the object that a finding about the image stands on.
func (f Field) NodeToBlame() *yaml.Node {
	if f.within != nil {
		return f.within.node
	}
	return cmp.Or(f.Node, f.Container.Node)
}

// Narrow moves the place of Site to the image's own line, if that is one of a block of values.
func (f Field) Narrow(site finding.Location) finding.Location {
	if f.within == nil {
		return site
	}
	return site.Within(manifest.Data(f.within.tree).Location(yamlnode.StepsBetween(f.within.tree.Root, f.Node)))
}

// Holds reports whether a node is the image or one of its parts.
func (f Field) Holds(n *yaml.Node) bool {
	return n == f.Node || f.parts != nil && (n == f.parts.registry || n == f.parts.tag || n == f.parts.digest)
}

// IsWithin reports whether a node is the block of values that the image was read from.
func (f Field) IsWithin(n *yaml.Node) bool { return f.within != nil && f.within.node == n }

// Image puts the parts together, each as it was typed.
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
		r.Tag, r.Digest = "", r.Tag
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

// hasVersion reports whether the tag or the digest stands in the same text as the name.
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
	from, typed := f.Image(), image.Split(f.Node.Value)
	if to.Name != from.Name {
		typed.Name = f.parts.setRegistry(to.Name, typed.Name)
	}
	if f.hasVersion() {
		typed.Tag, typed.Digest = to.Tag, to.Digest
	} else if err := f.parts.setVersion(from, to); err != nil {
		return err
	}
	yamlnode.SetText(f.Node, typed.String())
	return nil
}

// setRegistry writes the start of a new name, and returns the rest. The repository stays as it is if it can.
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
	// A chart puts its own default in place of an empty tag, so a digest alone leaves the tag.
	tag, digest := cmp.Or(to.Tag, from.Tag), to.Digest
	if tag == from.Tag && digest == from.Digest {
		return nil
	}
	// Most charts without a field for the digest take it after the tag.
	if digest != "" && tag != "" && p.digest == nil {
		tag, digest = tag+"@"+digest, ""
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
