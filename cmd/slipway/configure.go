package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/render"
)

// configure reads the settings from --config or .slipway.yaml, and applies the flags on top of them.
func configure(c *cli.Context) (*fn.Config, error) { return setupOf(c).Read(c.Args().Slice()) }

func setupOf(c *cli.Context) fn.Setup {
	setup := fn.Setup{
		Discovery: fn.Discovery{
			Named:            flaggedPaths(c),
			Readable:         c.StringSlice("readable"),
			ReplacesCache:    c.IsSet("cache"),
			ReplacesPrevious: c.IsSet("previous") || c.IsSet("base"),
		},
		Flags: func(config *fn.Config, from files.Files) error { return applyFlags(c, config, from) },
	}
	if c.IsSet("config") {
		setup.File = cmp.Or(c.String("config"), fn.ConfigName)
	}
	return setup
}

// flaggedPaths are the files and folders that flags name for reading.
func flaggedPaths(c *cli.Context) []string {
	paths := splitAtCommas(c.StringSlice("values"))
	for _, flag := range []string{"patch", "schemas", "existing", "previous"} {
		paths = append(paths, c.StringSlice(flag)...)
	}
	return paths
}

// applyFlags applies the flags to a configuration. It also checks that the --readable folders exist in from.
func applyFlags(c *cli.Context, config *fn.Config, from files.Files) error {
	return errors.Join(applySettingFlags(c, config), checkReadable(c.StringSlice("readable"), from))
}

func checkReadable(folders []string, from files.Files) error {
	for _, folder := range folders {
		if !files.IsFolder(from, folder) {
			return fmt.Errorf("--readable %q is not a folder", folder)
		}
	}
	return nil
}

func applySettingFlags(c *cli.Context, config *fn.Config) error {
	// An empty value is refused, since it usually comes from an unset variable in a script.
	if c.IsSet("namespace") && c.String("namespace") == "" {
		return errors.New("--namespace is empty")
	}
	if err := checkNamespaceFlags(c, movesObjects(c)); err != nil {
		return err
	}
	config.Flags = func(settings *lint.Config) { _ = applyLintFlags(c, settings) } // the call below reports any error
	return errors.Join(applyRenderFlags(c, &config.Render), applyLintFlags(c, &config.Lint))
}

// movesObjects is false for the commands whose --namespace only says where objects would land.
func movesObjects(c *cli.Context) bool {
	return !slices.Contains([]string{"lint", "diff", "lsp"}, c.Command.Name)
}

func applyRenderFlags(c *cli.Context, r *render.Config) error {
	if movesObjects(c) {
		replace(c, c.String, map[string]*string{"namespace": &r.Namespace})
	}
	replace(c, c.String, map[string]*string{
		"namespace-from":    &r.NamespaceFrom,
		"image-pull-policy": &r.ImagePullPolicy,
		"order":             &r.Order,
	})
	replace(c, c.Bool, map[string]*bool{"clean": &r.Clean})
	r.Drop = append(r.Drop, kinds(c, "drop")...)
	for _, path := range c.StringSlice("patch") {
		r.Patches = append(r.Patches, types.Patch{Path: path})
	}
	return errors.Join(addImages(r, c.StringSlice("image")), addRegistries(r, c.StringSlice("registry")))
}

func applyLintFlags(c *cli.Context, l *lint.Config) error {
	if !movesObjects(c) {
		replace(c, c.String, map[string]*string{"namespace": &l.DefaultNamespace})
	}
	replace(c, c.String, map[string]*string{
		"kubernetes-version": &l.KubernetesVersion,
		"apply-mode":         &l.ApplyMode,
		"pod-security":       &l.PodSecurity,
		"fail-on":            &l.FailOn,
		"cache":              &l.Cache,
	})
	replace(c, c.Bool, map[string]*bool{
		"no-lint":       &l.Disabled,
		"no-catalog":    &l.NoCatalog,
		"placeholders":  &l.Placeholders,
		"fail-on-empty": &l.FailOnEmpty,
		"explore":       &l.Explore,
	})
	replace(c, c.StringSlice, map[string]*[]string{"previous": &l.Previous})
	extended := map[string]*[]string{
		"schemas":    &l.Schemas,
		"existing":   &l.Existing,
		"exclude":    &l.Exclude,
		"repository": &l.Repositories,
	}
	for name, setting := range extended {
		*setting = slices.Concat(*setting, c.StringSlice(name))
	}
	l.Skip = slices.Concat(l.Skip, kinds(c, "skip"))

	switch c.Command.Name {
	case "diff": // a plan fails only on errors, unless its own flag says otherwise
		l.Disabled = false
		l.FailOn = c.String("fail-on")
	case "lint", "lsp": // the setting disabled is only for rendering
		l.Disabled = false
	case "show": // a configuration's failOn and failOnEmpty are only for linting
		l.FailOn = c.String("fail-on")
		l.FailOnEmpty = c.Bool("fail-on-empty")
	}
	l.Readable = c.StringSlice("readable")
	return addRules(l, c.StringSlice("rule"))
}

// replace overwrites each setting whose flag is given. The settings are keyed by flag.
func replace[T any](c *cli.Context, valueOf func(flag string) T, settings map[string]*T) {
	for flag, setting := range settings {
		if c.IsSet(flag) {
			*setting = valueOf(flag)
		}
	}
}

// kinds reads a flag in which each value may list several kinds, separated by commas or spaces.
func kinds(c *cli.Context, flag string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(c.StringSlice(flag), " "), ",", " "))
}

// addImages adds a rule for each --image. If the configuration has a rule for the same image, the flag changes
// that rule instead. Otherwise the rule would rename the image before the flag could match it.
func addImages(config *render.Config, values []string) error {
	for _, value := range values {
		rule, err := render.ParseImage(value)
		if err != nil {
			return err
		}
		isForSameImage := func(r render.Image) bool {
			return r.Name == rule.Name && r.Container == "" && r.Target == nil
		}
		i := slices.IndexFunc(config.Images, isForSameImage)
		if i < 0 {
			config.Images = append(config.Images, rule)
			continue
		}
		given := &config.Images[i]
		given.NewName = cmp.Or(rule.NewName, given.NewName)
		if rule.NewTag != "" || rule.Digest != "" {
			given.NewTag = rule.NewTag
			given.Digest = rule.Digest
		}
	}
	return nil
}

func addRegistries(config *render.Config, values []string) error {
	for _, value := range values {
		from, to, ok := strings.Cut(value, "=")
		if !ok {
			return fmt.Errorf("--registry %s: write FROM=TO", value)
		}
		others := slices.DeleteFunc(config.Registries, func(r render.Registry) bool { return r.From == from })
		config.Registries = append(others, render.Registry{From: from, To: to})
	}
	return nil
}

// addRules sets each rule by its full name, so that a flag wins over any pattern before it, and over the overrides.
func addRules(config *lint.Config, values []string) error {
	settings := map[string]lint.Severity{}
	for _, value := range values {
		pattern, severity, ok := strings.Cut(value, "=")
		if !ok || !slices.Contains([]lint.Severity{lint.Off, lint.Warning, lint.Error}, lint.Severity(severity)) {
			return fmt.Errorf("--rule %s: write RULE=off, RULE=warning or RULE=error", value)
		}
		rules, err := lint.FindRules(pattern)
		if err != nil {
			return err
		}
		for _, rule := range rules {
			settings[rule.Name] = lint.Severity(severity)
		}
	}
	over := func(rules map[string]lint.Severity) map[string]lint.Severity {
		merged := map[string]lint.Severity{}
		maps.Copy(merged, rules)
		maps.Copy(merged, settings)
		return merged
	}
	config.Rules = over(config.Rules)
	for i := range config.Overrides {
		config.Overrides[i].Rules = over(config.Overrides[i].Rules)
	}
	return nil
}

// checkNamespaceFlags refuses a bad namespace in terms of its flag, since the stages would blame the configuration.
// Only when rendering may the name contain a variable.
func checkNamespaceFlags(c *cli.Context, rendering bool) error {
	for _, flag := range []string{"namespace", "namespace-from"} {
		name := c.String(flag)
		mayBeVariable := rendering && placeholder.In(name, placeholder.Variable)
		if name != "" && len(validation.IsDNS1123Label(name)) > 0 && !mayBeVariable {
			const message = "--%s %q is not a namespace's name: use up to 63 lower-case letters, digits and dashes"
			return fmt.Errorf(message, flag, name)
		}
	}
	return nil
}
