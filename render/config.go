package render

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
)

// Config is the render section of a Slipway configuration. The zero value changes nothing.
type Config struct {
	// Namespace is the namespace that objects move to. If NamespaceFrom is set,
	// only the objects in that namespace and the objects without a namespace move.
	Namespace     string `json:"namespace,omitempty"`
	NamespaceFrom string `json:"namespaceFrom,omitempty"`

	Images     []Image    `json:"images,omitempty"`
	Registries []Registry `json:"registries,omitempty"`
	// ImageFields lists more fields that hold an image, besides the fields that Slipway knows.
	ImageFields     []types.FieldSpec `json:"imageFields,omitempty"`
	ImagePullPolicy string            `json:"imagePullPolicy,omitempty"`

	// Patches are strategic merge or JSON 6902 patches, applied before all else.
	Patches []types.Patch `json:"patches,omitempty"`

	// Clean drops status and the metadata that the server writes.
	Clean bool `json:"clean,omitempty"`
	// Drop names kinds to leave out.
	Drop []string `json:"drop,omitempty"`
	// Order is "install", "uninstall", or empty for the order of the input.
	Order string `json:"order,omitempty"`
}

// Image is a rule that changes the images that match all of Name, Container and Target.
type Image struct {
	Name      string          `json:"name,omitempty"`
	Container string          `json:"container,omitempty"`
	Target    *types.Selector `json:"target,omitempty"`

	NewName    string `json:"newName,omitempty"`
	NewTag     string `json:"newTag,omitempty"`
	Digest     string `json:"digest,omitempty"`
	PullPolicy string `json:"pullPolicy,omitempty"`
}

// Registry moves the images under one prefix to another.
// With From "*", it moves every image that no other Registry matches to To/HOST/PATH.
type Registry struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// ParseImage parses NAME:TAG, NAME@DIGEST or NAME=NEW[:TAG][@DIGEST], as
// "kustomize edit set image" does. A * in place of a part leaves that part unchanged.
func ParseImage(text string) (Image, error) {
	name, replacement, renames := strings.Cut(text, "=")
	to := image.Split(cmp.Or(replacement, name))
	withoutStar := func(part string) string { return strings.TrimSuffix(part, "*") }
	rule := Image{Name: to.Name, NewTag: withoutStar(to.Tag), Digest: withoutStar(to.Digest)}
	if renames {
		rule.Name = name
		rule.NewName = withoutStar(to.Name)
	}
	endsInSeparator := renames && replacement == "" || strings.TrimRight(text, ":@") != text
	if rule.Name == "" || endsInSeparator || !rule.changesImage() {
		return Image{}, fmt.Errorf("image %q: write NAME:TAG or NAME=NEW[:TAG][@DIGEST]", text)
	}
	return rule, nil
}

func (i Image) changesImage() bool { return i.NewName != "" || i.NewTag != "" || i.Digest != "" }

var pullPolicies = []string{"Always", "IfNotPresent", "Never"}

func (c *Config) validate() error {
	errs := []error{
		checkNamespace("namespace", c.Namespace),
		checkNamespace("namespaceFrom", c.NamespaceFrom),
		suggest.OneOf("imagePullPolicy", c.ImagePullPolicy, pullPolicies...),
		suggest.OneOf("order", c.Order, install, uninstall),
	}
	if c.NamespaceFrom != "" && c.Namespace == "" {
		errs = append(errs, errors.New("namespaceFrom needs a namespace to move to"))
	}
	for i, rule := range c.Images {
		if err := rule.validate(); err != nil {
			errs = append(errs, fmt.Errorf("images[%d]: %w", i, err))
		}
	}
	for i, registry := range c.Registries {
		if registry.From != everyRegistry && !isPrefix(registry.From) || !isPrefix(registry.To) {
			const form = "from and to must each be a host or a host and a path, such as docker.io; from may also be *"
			errs = append(errs, fmt.Errorf("registries[%d]: %s", i, form))
		}
	}
	for i, field := range c.ImageFields {
		if field.Path == "" {
			errs = append(errs, fmt.Errorf("imageFields[%d]: path is missing", i))
		} else if strings.Contains(field.Path, ".") && !strings.Contains(field.Path, "/") {
			const message = "imageFields[%d]: write the path %q with slashes, as in spec/image"
			errs = append(errs, fmt.Errorf(message, i, field.Path))
		}
	}
	return errors.Join(errs...)
}

// isLiteral reports whether a setting has a value that can be checked: it is not empty and contains no variable.
func isLiteral(text string) bool { return text != "" && !placeholder.In(text, placeholder.Variable) }

func checkNamespace(setting, name string) error {
	if !isLiteral(name) || len(validation.IsDNS1123Label(name)) == 0 {
		return nil
	}
	const message = "%s %q is not a namespace's name: use up to 63 lower-case letters, digits and dashes"
	return fmt.Errorf(message, setting, name)
}

func isPrefix(text string) bool {
	return text != "" && (!isLiteral(text) || image.Check(strings.TrimSuffix(text, "/")+"/image") == nil)
}

var (
	tagForm    = lazy.Regexp(`^\w[\w.-]{0,127}$`)
	digestForm = lazy.Regexp(`^[a-z0-9]+([.+_-][a-z0-9]+)*:[0-9a-fA-F]+$`)
)

func (i Image) validate() error {
	switch {
	case i.Name == "" && i.Container == "" && i.Target == nil:
		return errors.New("give a name, a container or a target to match")
	case !i.changesImage() && i.PullPolicy == "":
		return errors.New("give a newName, a newTag, a digest or a pullPolicy to set")
	case image.Split(i.Name).Name != i.Name:
		return fmt.Errorf("name %q must be without tag and digest: a rule matches every version", i.Name)
	case image.Split(i.NewName).Name != i.NewName:
		return fmt.Errorf("newName %q must be without tag and digest: use newTag and digest", i.NewName)
	case isLiteral(i.NewName) && image.Check(i.NewName) != nil:
		return fmt.Errorf("newName %q: %w", i.NewName, image.Check(i.NewName))
	case isLiteral(i.NewTag) && !tagForm().MatchString(i.NewTag):
		const message = "newTag %q is not a tag: use up to 128 letters, digits, dots, dashes and underscores"
		return fmt.Errorf(message, i.NewTag)
	case isLiteral(i.Digest) && !digestForm().MatchString(i.Digest):
		return fmt.Errorf("digest %q is not of the form sha256:HEX", i.Digest)
	}
	return suggest.OneOf("pullPolicy", i.PullPolicy, pullPolicies...)
}
