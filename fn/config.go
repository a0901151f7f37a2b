package fn

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/render"
)

const apiVersion, kind = manifest.ConfigAPIVersion, manifest.ConfigKind

// Config is a Slipway configuration.
type Config struct {
	Render render.Config `json:"render"`
	Lint   lint.Config   `json:"lint"`
	// KustomizeValidator says that the function is listed under kustomize's
	// validators, which must not be given any objects back.
	KustomizeValidator bool `json:"kustomizeValidator,omitempty"`

	// Flags applies the command line to a set of lint settings. It lets the flags win over the configurations
	// that kustomizations list too. It may be nil.
	Flags func(*lint.Config) `json:"-"`

	// origin is the object that the configuration was decoded from, if any.
	origin *manifest.Object
	// discovered is set if the file was discovered in the working folder, and not named by the user.
	discovered *discoveredPaths
}

// ReadConfig reads a configuration file. Its relative paths are resolved against base.
func ReadConfig(path, base string) (*Config, error) { return readConfig(files.Disk(nil), path, base) }

func readConfig(from files.Files, path, base string) (*Config, error) {
	data, err := files.ReadGiven(from, path)
	if err != nil {
		return nil, err
	}
	return parseConfig(from, path, data, base)
}

func parseConfig(from files.Files, path string, data []byte, base string) (*Config, error) {
	text, err := yamltext.NewSource(path, data)
	if err != nil {
		return nil, err
	}
	var object *manifest.Object
	for _, document := range text.Documents() {
		switch tree := document.Parse(); {
		case len(tree.Flaws) > 0:
			return nil, errorOf(manifest.FlawsOf(tree)[0])
		case tree.Root != nil && object != nil:
			return nil, fmt.Errorf("%s holds more than one document; a configuration is one", path)
		case tree.Root != nil:
			object = &manifest.Object{Node: tree.Root, Tree: tree}
		}
	}
	if object == nil {
		return &Config{}, nil
	}
	config, err := decodeConfig(object)
	if err != nil {
		return nil, err
	}
	config.rebase(base, from)
	return config, nil
}

func decodeConfig(object *manifest.Object) (*Config, error) {
	config, faults := decodeSettings(object)
	var errs []error
	for _, fault := range faults {
		errs = append(errs, errorOf(fault))
	}
	return config, errors.Join(errs...)
}

// decodeSettings decodes any of the objects that may configure Slipway: its own kind, a ConfigMap, or the
// configuration of kpt's set-image or set-namespace.
func decodeSettings(object *manifest.Object) (_ *Config, findings []finding.Finding) {
	object.RefreshKind()
	config := &Config{origin: object}
	settings := yamlnode.Copy(object.Node)
	for _, key := range []string{"apiVersion", "kind", "metadata"} {
		yamlnode.Delete(settings, key)
	}
	var faults []yamlnode.Fault
	switch {
	case object.APIVersion == "v1" && object.Kind == "ConfigMap":
		faults = config.fromConfigMap(object)
	case object.APIVersion == "fn.kpt.dev/v1alpha1" && object.Kind == "SetImage":
		faults = config.fromSetImage(settings)
	case object.APIVersion == "fn.kpt.dev/v1alpha1" && object.Kind == "SetNamespace":
		faults = config.fromSetNamespace(settings)
	case cmp.Or(object.APIVersion, apiVersion) == apiVersion && cmp.Or(object.Kind, kind) == kind:
		spellOutOff(yamlnode.Get(settings, "lint", "rules"))
		for _, override := range yamlnode.Items(yamlnode.Get(settings, "lint", "overrides")) {
			spellOutOff(yamlnode.Get(override, "rules"))
		}
		faults = yamlnode.Decode(settings, config)
	default:
		faults = []yamlnode.Fault{wrongKind(object)}
	}
	for _, fault := range faults {
		// The fault is on a copy, which has the original's positions.
		at, _ := yamlnode.Follow(object.Node, yamlnode.FormatPath(yamlnode.StepsBetween(settings, fault.Node)))
		if steps := object.Steps(fault.Node); len(steps) > 0 {
			at = fault.Node
		}
		findings = append(findings, findingOf(object, at, fault))
	}
	return config, findings
}

// wrongKind returns the fault of an object that is no configuration.
func wrongKind(object *manifest.Object) yamlnode.Fault {
	at := object.Get("kind")
	if object.Kind == kind {
		at = object.Get("apiVersion")
	}
	const format = "expected a %s %s or a v1 ConfigMap, found %s %s"
	return yamlnode.Fault{Node: at, Message: fmt.Sprintf(format, apiVersion, kind, object.APIVersion, object.Kind)}
}

// spellOutOff restores each off that was written without quotes, which YAML 1.1 takes for false.
func spellOutOff(rules *yaml.Node) {
	for _, severity := range yamlnode.Entries(rules) {
		if severity.Tag == yamlnode.BoolTag && !yamlnode.IsTrue(severity) {
			yamlnode.SetText(severity, string(lint.Off))
		}
	}
}

func findingOf(object *manifest.Object, at *yaml.Node, fault yamlnode.Fault) finding.Finding {
	help := fault.Help
	if at.Tag == yamlnode.FloatTag && help != "" {
		help = "quote it: without quotes it is a number, and 1.10 becomes 1.1"
	}
	if at.Tag == yamlnode.StringTag && help == yamlnode.RemoveQuotes {
		help = "write true or false, without quotes" // kustomize puts them around yes and on
	}
	return object.Finding(finding.KustomizeBuild, at, "%s", fault.Message).WithHelp(help)
}

// located points the render stage's findings about settings at the configuration file.
// If the function runs as a validator, it adds a finding about the render settings that then do nothing.
func (c *Config) located(findings []finding.Finding, validator bool) (located []finding.Finding) {
	for _, f := range findings {
		if f.Location().File == "" && f.Field() != "" {
			f = c.locate(f)
		}
		located = append(located, f)
	}
	if validator {
		located = append(located, c.unusedByValidator()...)
	}
	return located
}

func (c *Config) unusedByValidator() []finding.Finding {
	if reflect.ValueOf(c.Render).IsZero() {
		return nil
	}
	const message = "a validator cannot change objects, so the render settings have no effect"
	f := finding.New(finding.UnmatchedSetting, message)
	return []finding.Finding{f.WithHelp("list them under transformers, in a configuration without kustomizeValidator")}
}

func (c *Config) locate(f finding.Finding) finding.Finding {
	if c.origin == nil {
		return f.WithField("")
	}
	at, rest := yamlnode.Follow(c.origin.Node, f.Field())
	switch {
	case rest != "": // the setting came from a flag
		return f.WithField("")
	case c.origin.Tree.Document.Source.Name == files.Stdin:
		return f
	}
	return f.In(c.origin.Location(c.origin.Steps(at))).OnSecret() // a patch may be for a Secret
}
