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

// fromConfigMap takes the settings by their own names, and the keys of kpt's set-image and set-namespace.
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
			faults = append(faults, missing(cmp.Or(data, configMap.Node), "name"))
		}
		return faults
	}
}

func (c *Config) fromData(data *yaml.Node) (faults []yamlnode.Fault) {
	var rule render.Image
	var images []string
	readers := map[string]reader{
		"namespace": filled(text(&c.Render.Namespace)), "namespaceFrom": text(&c.Render.NamespaceFrom),
		"image": filled(words(&images)), "imagePullPolicy": text(&c.Render.ImagePullPolicy),
		"clean": toggle(&c.Render.Clean), "drop": words(&c.Render.Drop), "order": text(&c.Render.Order),

		"disabled": toggle(&c.Lint.Disabled), "defaultNamespace": text(&c.Lint.DefaultNamespace),
		"kubernetesVersion": text(&c.Lint.KubernetesVersion), "podSecurity": text(&c.Lint.PodSecurity), "applyMode": text(&c.Lint.ApplyMode),
		"noCatalog": toggle(&c.Lint.NoCatalog), "placeholders": toggle(&c.Lint.Placeholders), "skip": words(&c.Lint.Skip), "failOn": text(&c.Lint.FailOn),
		"failOnEmpty": toggle(&c.Lint.FailOnEmpty),

		"kustomizeValidator": toggle(&c.KustomizeValidator),

		"namespaceMatcher": text(&c.Render.NamespaceFrom),
		"name":             text(&rule.Name), "newName": text(&rule.NewName), "newTag": text(&rule.NewTag), "digest": text(&rule.Digest),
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
			faults = append(faults, missing(data, "name"))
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

// A reader takes one value of a ConfigMap into a setting.
type reader func(value *yaml.Node) []yamlnode.Fault

func text(setting *string) reader {
	return func(value *yaml.Node) []yamlnode.Fault { return yamlnode.Decode(value, setting) }
}

// words reads a list, whose entries stand between commas or spaces.
func words(setting *[]string) reader {
	return func(value *yaml.Node) []yamlnode.Fault {
		var joined string
		faults := yamlnode.Decode(value, &joined)
		*setting = strings.Fields(strings.ReplaceAll(joined, ",", " "))
		return faults
	}
}

// toggle reads true or false from a string, since a ConfigMap's values are all strings.
func toggle(setting *bool) reader {
	return func(value *yaml.Node) []yamlnode.Fault {
		word := strings.ToLower(yamlnode.Text(value))
		*setting = slices.Contains([]string{"true", "yes", "on", "y"}, word)
		if *setting || slices.Contains([]string{"false", "no", "off", "n"}, word) {
			return nil
		}
		return []yamlnode.Fault{{Node: value, Message: "must be true or false"}}
	}
}

// filled refuses an empty value, which usually comes from an unset variable in a script.
func filled(read reader) reader {
	return func(value *yaml.Node) []yamlnode.Fault {
		if yamlnode.IsNull(value) || value.Kind == yaml.ScalarNode && strings.TrimSpace(value.Value) == "" {
			return []yamlnode.Fault{{Node: value, Message: "the value is empty"}}
		}
		return read(value)
	}
}

func missing(mapping *yaml.Node, key string) yamlnode.Fault {
	return yamlnode.Fault{Node: mapping, Message: key + " is missing"}
}

func (c *Config) fromSetImage(settings *yaml.Node) []yamlnode.Fault {
	var given struct {
		Image  render.Image      `json:"image"`
		Fields []types.FieldSpec `json:"additionalImageFields"`
	}
	faults := yamlnode.Decode(settings, &given)
	c.Render.Images, c.Render.ImageFields = []render.Image{given.Image}, given.Fields
	return faults
}

func (c *Config) fromSetNamespace(settings *yaml.Node) []yamlnode.Fault {
	var given struct {
		Namespace string `json:"namespace"`
		Matcher   string `json:"namespaceMatcher"`
	}
	faults := yamlnode.Decode(settings, &given)
	c.Render.Namespace, c.Render.NamespaceFrom = given.Namespace, given.Matcher
	if given.Namespace == "" {
		faults = append(faults, missing(settings, "namespace"))
	}
	return faults
}
