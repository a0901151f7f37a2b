package fn

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/render"
)

// functionConfig is a Slipway configuration that a kustomization lists as a transformer or a validator,
// with the files that it names already read. It implements load.Function.
type functionConfig struct {
	config             *Config
	existing, previous []*unit.Unit
	// linter and renderer are the ones that the function would use when kustomize runs it.
	linter   *functionLinter
	renderer *render.Renderer
}

// newFunction is a load.NewFunction.
func newFunction(in *load.Input, config unit.FunctionConfig) (load.Function, []finding.Finding) {
	return readFunctionConfig(in, config)
}

// readFunctionConfig reads a configuration, once for each input. It returns nil if the configuration has faults.
func readFunctionConfig(in *load.Input, config unit.FunctionConfig) (*functionConfig, []finding.Finding) {
	type result struct {
		*functionConfig
		faults []finding.Finding
	}
	r, _ := load.Once(in, config, func() (result, error) {
		fc, faults := newFunctionConfig(in, config)
		return result{fc, faults}, nil
	})
	return r.functionConfig, r.faults
}

// configsOf returns the configurations of some functions. It skips the faulty ones, which their builds have reported.
func (in *input) configsOf(functions []unit.Function) (configs []*functionConfig) {
	for _, f := range functions {
		if c, _ := readFunctionConfig(in.listed, f.Config); c != nil {
			configs = append(configs, c)
		}
	}
	return configs
}

// withLintSettings returns only the configurations that have a lint setting which could apply to a unit.
func (in *input) withLintSettings(functions []unit.Function) []*functionConfig {
	return slices.DeleteFunc(in.configsOf(functions), func(c *functionConfig) bool {
		own := c.config.Lint
		namesFiles := len(own.Schemas)+len(own.Existing)+len(own.Previous) > 0
		return !namesFiles && reflect.ValueOf(lint.Config{}.With(own)).IsZero()
	})
}

func newFunctionConfig(in *load.Input, given unit.FunctionConfig) (_ *functionConfig, faults []finding.Finding) {
	tree := yamltext.NewText("", []byte(given.Text)).Documents()[0].Parse()
	if len(tree.Flaws) > 0 {
		const message = "the configuration cannot be read once kustomize has passed it on: %s"
		return nil, []finding.Finding{finding.New(finding.KustomizeBuild, message, tree.Flaws[0].Message)}
	}
	config, faults := decodeSettings(&manifest.Object{Node: tree.Root, Tree: tree})
	if faults != nil {
		for i, f := range faults {
			faults[i] = f.At(finding.NodeLocation{}).About(finding.Subject{}) // the builder knows where it is written
		}
		return nil, faults
	}
	config.rebase(given.Folder, in.Files)
	if faults := config.pathsBeyond(in.Files); faults != nil {
		return nil, faults
	}

	fc := &functionConfig{config: config}
	err := fc.readContext(in)
	if err == nil {
		own := config.Lint
		own.Schemas = nil // they are read from the input's files
		own.Files = in.Files
		fc.linter, err = linterFor(in, own, []*functionConfig{fc})
	}
	if err != nil {
		return nil, config.faultsIn("lint", err)
	}
	catalog := fc.linter.Catalog()
	catalog.AddCRDs(unit.CRDs(slices.Concat(fc.previous, fc.existing))...)
	settings, err := withPatchesRead(config.Render, in.Files)
	if err == nil {
		fc.renderer, err = render.New(settings, catalog)
	}
	if err != nil {
		return nil, config.faultsIn("render", err)
	}
	return fc, nil
}

// pathsBeyond reports the lint settings that name a path beyond the input's boundary.
// A pull request can edit these settings, so they must not reach further than the input.
func (c *Config) pathsBeyond(from files.Files) (faults []finding.Finding) {
	check := func(setting string, paths []string) {
		for i, path := range paths {
			field := fmt.Sprintf("lint.%s[%d]", setting, i)
			if path == files.Stdin {
				f := finding.New(finding.KustomizeBuild, "a function's stdin has the objects")
				faults = append(faults, f.WithHelp("name a file").WithField(field))
			} else if refusal := files.Outside(from, path); refusal != nil {
				faults = append(faults, unit.NotRead(strconv.Quote(path), refusal).WithField(field))
			}
		}
	}
	check("schemas", c.Lint.Schemas)
	check("existing", c.Lint.Existing)
	check("previous", c.Lint.Previous)
	return faults
}

func (fc *functionConfig) readContext(in *load.Input) (err error) {
	if in.IsContext { // a function could name the folder that lists it, and so recurse forever
		return nil
	}
	options := load.Options{
		Cache:       in.Cache,
		Readable:    in.Readable,
		NewFunction: newFunction,
		IsContext:   true,
		Memo:        in.Memo,
	}
	if _, fc.previous, err = worklist.Read(in.Context, in.Files, fc.config.Lint.Previous, options); err != nil {
		return fmt.Errorf("previous: %w", err)
	}
	if fc.existing, err = worklist.ReadComplete(in.Context, in.Files, fc.config.Lint.Existing, options); err != nil {
		return fmt.Errorf("existing: %w", err)
	}
	return nil
}

// withPatchesRead replaces the path of each patch with its text, since a renderer would read it from the disk.
func withPatchesRead(settings render.Config, from files.Files) (render.Config, error) {
	settings.Patches = slices.Clone(settings.Patches)
	for i, patch := range settings.Patches {
		if patch.Path == "" || patch.Patch != "" {
			continue
		}
		text, err := from.Read(patch.Path)
		if err != nil {
			return settings, fmt.Errorf("patches[%d]: %w", i, err)
		}
		settings.Patches[i].Path = ""
		settings.Patches[i].Patch = cmp.Or(string(text), "\n") // an empty file is still a patch that was given
	}
	return settings, nil
}

// faultsIn turns each line of an error about a section of the configuration into a finding.
func (c *Config) faultsIn(section string, err error) (faults []finding.Finding) {
	for line := range strings.SplitSeq(err.Error(), "\n") {
		message, help, _ := strings.Cut(line, "; ")
		f := finding.New(finding.KustomizeBuild, "%s", message).WithHelp(help)
		faults = append(faults, f.WithField(c.settingIn(section, message)))
	}
	return faults
}

// settingIn returns the path of the setting that an error message is about.
// Such a message starts with the name of its setting, and quotes the wrong key or value.
func (c *Config) settingIn(section, message string) string {
	name, _, _ := strings.Cut(message, " ")
	at, _ := yamlnode.Follow(c.origin.Node, section+"."+strings.TrimSuffix(name, ":"))
	yamlnode.Walk(at, func(key string, n *yaml.Node) bool {
		isQuoted := func(text string) bool { return text != "" && strings.Contains(message, strconv.Quote(text)) }
		if isQuoted(key) || isQuoted(n.Value) {
			at = n
		}
		return true
	})
	return yamlnode.FormatPath(c.origin.Steps(at))
}

// IsValidator implements load.Function.
func (fc *functionConfig) IsValidator() bool { return fc.config.KustomizeValidator }

// Transform implements load.Function. A validator's output is its input.
func (fc *functionConfig) Transform(ctx context.Context, objects *yamltext.Source) ([]byte, []finding.Finding, error) {
	if fc.IsValidator() {
		return objects.Text, fc.config.unusedByValidator(), nil
	}
	rendering, err := fc.renderer.Start(ctx, manifest.NewBatch(objects))
	if err != nil {
		return nil, nil, cmp.Or[error](ctx.Err(), fc.config.faultsIn("render", err)[0])
	}
	pieces, findings := rendering.Finish()
	return yamltext.Join(pieces), findings, ctx.Err()
}
