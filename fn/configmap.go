package fn

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/render"
)

// packageContext names the ConfigMap in which kpt keeps a package's name.
const packageContext = "kptfile.kpt.dev"

// fromConfigMap reads the settings from a ConfigMap. Its keys are the settings' own names,
// or the keys of kpt's set-image and set-namespace.
func (c *Config) fromConfigMap(configMap *manifest.Object) (faults []yamlnode.Fault) {
	fields := []string{"apiVersion", "kind", "metadata", "immutable", "data"}
	for key, value := range yamlnode.Entries(configMap.Node) {
		if !slices.Contains(fields, key) {
			faults = append(faults, yamlnode.UnknownField(configMap.Node, key, value, fields))
		}
	}
	switch data := configMap.Get("data"); {
	case !yamlnode.IsNull(data) && !yamlnode.IsMapping(data):
		return append(faults, yamlnode.Mismatch(data, yamlnode.WantMapping))
	case configMap.Name() != packageContext:
		return append(faults, c.fromData(data)...)
	default: // kpt's package context has other keys, which are not settings
		c.Render.Namespace = yamlnode.TextAt(data, "name")
		if c.Render.Namespace == "" {
			faults = append(faults, missingKey(cmp.Or(data, configMap.Node), "name"))
		}
		return faults
	}
}

func (c *Config) fromData(data *yaml.Node) (faults []yamlnode.Fault) {
	var rule render.Image
	var images []string
	readers := map[string]valueReader{
		"namespace":       nonEmpty(readString(&c.Render.Namespace)),
		"namespaceFrom":   readString(&c.Render.NamespaceFrom),
		"image":           nonEmpty(readList(&images)),
		"imagePullPolicy": readString(&c.Render.ImagePullPolicy),
		"clean":           readBool(&c.Render.Clean),
		"drop":            readList(&c.Render.Drop),
		"order":           readString(&c.Render.Order),

		"disabled":          readBool(&c.Lint.Disabled),
		"defaultNamespace":  readString(&c.Lint.DefaultNamespace),
		"kubernetesVersion": readString(&c.Lint.KubernetesVersion),
		"podSecurity":       readString(&c.Lint.PodSecurity),
		"applyMode":         readString(&c.Lint.ApplyMode),
		"noCatalog":         readBool(&c.Lint.NoCatalog),
		"placeholders":      readBool(&c.Lint.Placeholders),
		"skip":              readList(&c.Lint.Skip),
		"failOn":            readString(&c.Lint.FailOn),
		"failOnEmpty":       readBool(&c.Lint.FailOnEmpty),

		"kustomizeValidator": readBool(&c.KustomizeValidator),

		// These are the keys of kpt's set-namespace and set-image.
		"namespaceMatcher": readString(&c.Render.NamespaceFrom),
		"name":             readString(&rule.Name),
		"newName":          readString(&rule.NewName),
		"newTag":           readString(&rule.NewTag),
		"digest":           readString(&rule.Digest),
	}
	for key, value := range yamlnode.Entries(data) {
		if read := readers[key]; read != nil {
			faults = append(faults, read(value)...)
		} else {
			faults = append(faults, yamlnode.UnknownField(data, key, value, slices.Collect(maps.Keys(readers))))
		}
	}
	if rule != (render.Image{}) {
		c.Render.Images = []render.Image{rule}
		if rule.Name == "" {
			faults = append(faults, missingKey(data, "name"))
		}
	}
	for _, image := range images {
		parsed, err := render.ParseImage(image)
		if err != nil {
			faults = append(faults, yamlnode.Fault{Node: yamlnode.Get(data, "image"), Message: err.Error()})
		}
		c.Render.Images = append(c.Render.Images, parsed)
	}
	return faults
}

// valueReader decodes one value of a ConfigMap into a setting.
type valueReader func(value *yaml.Node) []yamlnode.Fault

func readString(setting *string) valueReader {
	return func(value *yaml.Node) []yamlnode.Fault { return yamlnode.Decode(value, setting) }
}

// readList reads a list whose entries are separated by commas or spaces.
func readList(setting *[]string) valueReader {
	return func(value *yaml.Node) []yamlnode.Fault {
		var joined string
		faults := yamlnode.Decode(value, &joined)
		*setting = strings.Fields(strings.ReplaceAll(joined, ",", " "))
		return faults
	}
}

// readBool reads true or false from a string, since a ConfigMap's values are all strings.
func readBool(setting *bool) valueReader {
	return func(value *yaml.Node) []yamlnode.Fault {
		word := strings.ToLower(yamlnode.Text(value))
		*setting = slices.Contains([]string{"true", "yes", "on", "y"}, word)
		if *setting || slices.Contains([]string{"false", "no", "off", "n"}, word) {
			return nil
		}
		return []yamlnode.Fault{{Node: value, Message: "must be true or false"}}
	}
}

// nonEmpty refuses an empty value, which usually comes from an unset variable in a script.
func nonEmpty(read valueReader) valueReader {
	return func(value *yaml.Node) []yamlnode.Fault {
		if yamlnode.IsNull(value) || value.Kind == yaml.ScalarNode && strings.TrimSpace(value.Value) == "" {
			return []yamlnode.Fault{{Node: value, Message: "the value is empty"}}
		}
		return read(value)
	}
}

func missingKey(mapping *yaml.Node, key string) yamlnode.Fault {
	return yamlnode.Fault{Node: mapping, Message: key + " is missing"}
}

func (c *Config) fromSetImage(settings *yaml.Node) []yamlnode.Fault {
	var given struct {
		Image  render.Image      `json:"image"`
		Fields []types.FieldSpec `json:"additionalImageFields"`
	}
	faults := yamlnode.Decode(settings, &given)
	c.Render.Images = []render.Image{given.Image}
	c.Render.ImageFields = given.Fields
	return faults
}

func (c *Config) fromSetNamespace(settings *yaml.Node) []yamlnode.Fault {
	var given struct {
		Namespace string `json:"namespace"`
		Matcher   string `json:"namespaceMatcher"`
	}
	faults := yamlnode.Decode(settings, &given)
	c.Render.Namespace = given.Namespace
	c.Render.NamespaceFrom = given.Matcher
	if given.Namespace == "" {
		faults = append(faults, missingKey(settings, "namespace"))
	}
	return faults
}
