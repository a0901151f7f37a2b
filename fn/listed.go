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

// listedConfig is a configuration that a kustomization lists, with all that it names read. It implements load.Function.
type listedConfig struct {
	config             *Config
	existing, previous []*unit.Unit
	// linter and renderer are those of the function under kustomize.
	linter   *listedLinter
	renderer *render.Renderer
}

// newFunction is a load.NewFunction.
func newFunction(in *load.Input, config unit.FunctionConfig) (load.Function, []finding.Finding) {
	return readListed(in, config)
}

// readListed reads a configuration once for an input. It gives nil if there are faults.
func readListed(in *load.Input, config unit.FunctionConfig) (*listedConfig, []finding.Finding) {
	type result struct {
		*listedConfig
		faults []finding.Finding
	}
	r, _ := load.Once(in, config, func() (result, error) {
		l, faults := newListed(in, config)
		return result{l, faults}, nil
	})
	return r.listedConfig, r.faults
}

// configsOf gives those of some functions. Their builds have reported the ones that cannot be read.
func (in *input) configsOf(functions []unit.Function) (configs []*listedConfig) {
	for _, f := range functions {
		if c, _ := readListed(in.listed, f.Config); c != nil {
			configs = append(configs, c)
		}
	}
	return configs
}

// withLintSettings leaves out those that have none which could hold for a unit.
func (in *input) withLintSettings(functions []unit.Function) []*listedConfig {
	return slices.DeleteFunc(in.configsOf(functions), func(c *listedConfig) bool {
		own := c.config.Lint
		namesFiles := len(own.Schemas)+len(own.Existing)+len(own.Previous) > 0
		return !namesFiles && reflect.ValueOf(lint.Config{}.With(own)).IsZero()
	})
}

func newListed(in *load.Input, given unit.FunctionConfig) (_ *listedConfig, faults []finding.Finding) {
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

	l := &listedConfig{config: config}
	err := l.readContext(in)
	if err == nil {
		own := config.Lint
		own.Schemas = nil // they are read from the input's files
		own.Files = in.Files
		l.linter, err = linterFor(in, own, []*listedConfig{l})
	}
	if err != nil {
		return nil, config.faultsIn("lint", err)
	}
	catalog := l.linter.Catalog()
	catalog.AddCRDs(unit.CRDs(slices.Concat(l.previous, l.existing))...)
	settings, err := withPatchesRead(config.Render, in.Files)
	if err == nil {
		l.renderer, err = render.New(settings, catalog)
	}
	if err != nil {
		return nil, config.faultsIn("render", err)
	}
	return l, nil
}

// pathsBeyond holds the lint settings to the boundary of the input, since a pull request can edit them.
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

func (l *listedConfig) readContext(in *load.Input) (err error) {
	if in.IsContext { // a function could name the folder that lists it
		return nil
	}
	options := load.Options{Cache: in.Cache, Readable: in.Readable, NewFunction: newFunction, IsContext: true, Memo: in.Memo}
	if _, l.previous, err = worklist.Read(in.Context, in.Files, l.config.Lint.Previous, options); err != nil {
		return fmt.Errorf("previous: %w", err)
	}
	if l.existing, err = worklist.ReadWhole(in.Context, in.Files, l.config.Lint.Existing, options); err != nil {
		return fmt.Errorf("existing: %w", err)
	}
	return nil
}

// withPatchesRead puts the text of each patch in place of its path, since a renderer would read the disk.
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

// faultsIn makes a finding of each line of an error about a section.
func (c *Config) faultsIn(section string, err error) (faults []finding.Finding) {
	for line := range strings.SplitSeq(err.Error(), "\n") {
		message, help, _ := strings.Cut(line, "; ")
		f := finding.New(finding.KustomizeBuild, "%s", message).WithHelp(help)
		faults = append(faults, f.WithField(c.settingIn(section, message)))
	}
	return faults
}

// settingIn is the path of what a message is about. It starts with the name of its setting, and quotes a wrong key or value.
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
func (l *listedConfig) IsValidator() bool { return l.config.KustomizeValidator }

// Transform implements load.Function. A validator's output is its input.
func (l *listedConfig) Transform(ctx context.Context, objects *yamltext.Source) ([]byte, []finding.Finding, error) {
	if l.IsValidator() {
		return objects.Text, l.config.unusedByValidator(), nil
	}
	rendering, err := l.renderer.Start(ctx, manifest.NewBatch(objects))
	if err != nil {
		return nil, nil, cmp.Or[error](ctx.Err(), l.config.faultsIn("render", err)[0])
	}
	pieces, findings := rendering.Finish()
	return yamltext.Join(pieces), findings, ctx.Err()
}
