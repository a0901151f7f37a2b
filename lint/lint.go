// Package lint gives the API server's verdict on manifests, without a cluster.
//
// An error means that Kubernetes would refuse the object, and a warning that it
// would accept it and one may regret that. The families of the rule table check
// each object in turn; the rules that compare objects report at the end.
package lint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/engine"
	"github.com/slipway-krm/slipway/openapi"
)

type (
	// Finding is one fault or one piece of advice.
	Finding = finding.Settled
	// Summary counts what was checked and what was not.
	Summary = finding.Summary
	// Severity says how much a Finding matters.
	Severity = finding.Severity
	// Change is what applying the input does to one object.
	Change = finding.Change
)

// The severities. Off only turns a rule off.
const (
	Off     = finding.Off
	Warning = finding.Warning
	Error   = finding.Error
)

// Config is the lint section of a Slipway configuration. The zero value has the defaults.
type Config struct {
	// Disabled turns the rules off, so that only the faults found by reading and rendering are reported.
	Disabled bool `json:"disabled,omitempty"`
	// DefaultNamespace is where objects without a namespace would land.
	DefaultNamespace  string `json:"defaultNamespace,omitempty"`
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`

	// Schemas, Existing and Previous list files and folders. They hold, in that order, the schemas of custom kinds,
	// the objects already in the cluster, and the objects' earlier state. In Existing and Previous, "-" is stdin.
	Schemas  []string `json:"schemas,omitempty"`
	Existing []string `json:"existing,omitempty"`
	Previous []string `json:"previous,omitempty"`

	// ApplyMode is "client" or "server". If it is empty, what only one of them refuses is a warning.
	ApplyMode string `json:"applyMode,omitempty"`
	// Repositories are URLs by which Flux and Argo CD objects name this checkout, besides its git remotes.
	Repositories []string `json:"repositories,omitempty"`
	// Cache is the folder where slipway pull keeps what it fetches. The default is slipway in the user's cache folder.
	Cache string `json:"cache,omitempty"`
	// Readable lists folders outside the checkout whose files the input may refer to.
	// A configuration file cannot set it, since a pull request can edit that file.
	Readable []string `json:"-"`
	// Files is where Schemas and Overrides are looked up. Package fn sets it. Nil means the disk.
	Files files.Files `json:"-"`

	// NoCatalog leaves the embedded schemas of popular custom resources unused.
	NoCatalog bool `json:"noCatalog,omitempty"`

	// Explore also renders the input's own charts with values that nobody gave. Only fn's Lint and Fix honour it.
	Explore bool `json:"explore,omitempty"`

	// PodSecurity is the Pod Security level of a namespace that sets none.
	PodSecurity string `json:"podSecurity,omitempty"`
	// Placeholders leaves values that hold ${VAR} unjudged.
	Placeholders bool `json:"placeholders,omitempty"`
	// Skip names the kinds that are not checked.
	Skip []string `json:"skip,omitempty"`
	// Exclude lists the files that are not checked, as patterns in the syntax of .gitignore.
	Exclude []string `json:"exclude,omitempty"`

	// Rules sets severities by rule name. A * in a name matches anything.
	Rules map[string]Severity `json:"rules,omitempty"`
	// Overrides set severities by a finding's file. A later one wins over an earlier.
	Overrides []Override `json:"overrides,omitempty"`
	// FailOnEmpty fails a run that has no object to check.
	FailOnEmpty bool `json:"failOnEmpty,omitempty"`
	// FailOn is "error", "unchecked" or "warning". Each includes those before it.
	FailOn string `json:"failOn,omitempty"`
}

// Report is the outcome of a run.
type Report struct {
	Findings []Finding `json:"findings"`
	Summary  Summary   `json:"summary"`
	// Failed means that there are findings at or above Config.FailOn.
	Failed bool `json:"-"`
}

// Linter applies one Config. It may be used from several goroutines, but the
// server's feature gates are process-wide, so only one run is active at a time.
type Linter struct {
	engine             *engine.Engine
	existing, previous []*unit.Unit
}

// New checks the configuration, and reads the files that it names.
func New(config Config) (*Linter, error) {
	disk := config.Files
	if disk == nil {
		disk = files.Disk(nil)
	}
	chosen, err := severities(config.Rules)
	catalog, catalogErr := openapi.NewCatalog(config.KubernetesVersion)
	overrides, overridesErr := compileOverrides(config.Overrides, disk)
	if err := errors.Join(err, overridesErr, catalogErr, config.validate()); err != nil {
		return nil, err
	}
	if err := config.addSchemas(catalog, disk); err != nil {
		return nil, err
	}
	policy := stage.Policy{
		Severities:  chosen,
		Overrides:   overrides,
		CheckRule:   checkRule,
		FailOn:      cmp.Or(config.FailOn, "error"),
		FailOnEmpty: config.FailOnEmpty,
		Unlinted:    config.Disabled,
	}
	settings := &check.Settings{
		DefaultNamespace: config.DefaultNamespace,
		ApplyMode:        unit.ApplyMode(config.ApplyMode),
		PodSecurity:      config.PodSecurity,
		Placeholders:     config.Placeholders,
		Version:          catalog.KubernetesVersion(),
		Server:           &apiserver.Server{},
		Enabled:          map[*Rule]bool{},
	}
	for _, family := range families {
		for _, rule := range family.Rules {
			settings.Enabled[rule] = policy.IsOnAnywhere(rule)
		}
	}
	// The check of the ignore annotation needs the finished table, and so cannot be in it.
	all := slices.Concat([]check.Family{{Check: checkIgnoreAnnotation}}, families)
	l := &Linter{engine: &engine.Engine{
		Families:     all,
		Catalog:      catalog,
		Settings:     settings,
		Skip:         config.Skip,
		SettlePolicy: policy,
	}}
	if err := l.loadContext(config); err != nil {
		return nil, err
	}
	return l, nil
}

// addSchemas adds the embedded catalog, the families' own kinds and the user's schemas, in that order.
func (c *Config) addSchemas(catalog *openapi.Catalog, disk files.Files) error {
	if !c.NoCatalog {
		catalog.UseProjects()
	}
	for _, family := range families {
		if family.CRDs != "" {
			catalog.AddCRDs(manifest.NewBatch(&yamltext.Source{Text: []byte(family.CRDs)}).CRDs()...)
		}
	}
	for _, path := range c.Schemas {
		from := files.Confine(disk, files.Boundary{Paths: []string{path}, Readable: c.Readable})
		if err := catalog.LoadFrom(from, path); err != nil {
			return fmt.Errorf("schemas: %w", err)
		}
	}
	return nil
}

func (c *Config) validate() error {
	var badNamespace error
	if name := c.DefaultNamespace; name != "" && len(validation.IsDNS1123Label(name)) > 0 {
		badNamespace = fmt.Errorf("defaultNamespace %q is not a namespace's name", name)
	}
	return errors.Join(
		suggest.OneOf("applyMode", c.ApplyMode, string(unit.ClientSide), string(unit.ServerSide)),
		suggest.OneOf("podSecurity", c.PodSecurity, "privileged", "baseline", "restricted"),
		suggest.OneOf("failOn", c.FailOn, "error", "unchecked", "warning"),
		badNamespace,
	)
}

// LoadSchemas loads further schemas, in addition to Config.Schemas. Package fn calls it, before any linting.
func (l *Linter) LoadSchemas(from files.Files, paths []string) error {
	for _, path := range paths {
		if err := l.engine.Catalog.LoadFrom(from, path); err != nil {
			return fmt.Errorf("schemas: %w", err)
		}
	}
	return nil
}

// Stage returns the linter in the form in which package fn runs it. Other programs use Lint.
func (l *Linter) Stage() stage.Linter { return l.engine }

// Catalog returns the built-in kinds and those that the configuration's files define, for a renderer to share.
func (l *Linter) Catalog() *openapi.Catalog {
	catalog := l.engine.Catalog.Clone()
	catalog.AddCRDs(unit.CRDs(slices.Concat(l.previous, l.existing))...)
	return catalog
}
