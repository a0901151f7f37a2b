package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/render"
)

func text(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Aliases: aliases}
}

func list(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage, Aliases: aliases, KeepSpace: true}
}

func toggle(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

// hidden hides flags from the main help. The KRM function takes the flags of render, which has its own help.
func hidden(flags []cli.Flag) []cli.Flag {
	for _, flag := range flags {
		switch flag := flag.(type) {
		case *cli.StringFlag:
			flag.Hidden = true
		case *cli.StringSliceFlag:
			flag.Hidden = true
		case *cli.BoolFlag:
			flag.Hidden = true
		}
	}
	return flags
}

// only keeps the flags of some names.
func only(flags []cli.Flag, names ...string) []cli.Flag {
	return slices.DeleteFunc(flags, func(flag cli.Flag) bool { return !slices.Contains(names, flag.Names()[0]) })
}

func renderFlags() []cli.Flag {
	return []cli.Flag{
		text("namespace", "move objects, and the references to them, to `NAMESPACE`", "n"),
		text("namespace-from", "move only `NAMESPACE`, and objects that have none"),
		list("image", "set an `IMAGE`: NAME:TAG or NAME=NEW[:TAG][@DIGEST]"),
		list("registry", "move the images under one prefix to another: `FROM=TO`, where FROM may be *"),
		text("image-pull-policy", "set every container's pull `POLICY`"),
		list("patch", "apply the strategic merge patches in `FILE`"),
		toggle("clean", "drop status and the metadata that the server writes"),
		list("drop", "leave out a `KIND`"),
		text("order", "sort for an install or an uninstall: `ORDER`"),
		toggle("no-lint", "only render"),
	}
}

func fileFlags() []cli.Flag {
	return []cli.Flag{toggle("in-place", "replace the files"), toggle("diff", "show the change as a unified diff")}
}

// judgingFlags are those of lint and diff that render lacks, or gives another meaning.
func judgingFlags() []cli.Flag {
	return []cli.Flag{
		text("namespace", "the `NAMESPACE` where objects without one would land", "n"),
		text("base", "take the previous state from the same paths at a git `REVISION`"),
	}
}

func chartFlags() []cli.Flag {
	return []cli.Flag{
		list("values", "render a chart with the values in `FILE`", "f"),
		list("set", "set a chart's values, as in Helm: `KEY=VALUE`"),
		text("release-name", "render a chart as the release `NAME`"),
	}
}

// linterFlags are those that only the command lint has.
func linterFlags() []cli.Flag {
	return []cli.Flag{
		onlyNewFlag(),
		toggle("explore", "also try each chart on values that nobody gave"),
		toggle("fix", "make the safe fixes, and report what remains"),
		toggle("diff", "with --fix, only show the fixes as a unified diff"),
	}
}

func onlyNewFlag() cli.Flag {
	return toggle("only-new", "with --base, leave out the findings that the base has too")
}

// inputFlags are about the input as a whole.
func inputFlags() []cli.Flag {
	return []cli.Flag{
		toggle("fail-on-empty", "exit 1 if there is no object to check"),
		text("stdin-filename", "call stdin `NAME` in findings"),
	}
}

func diffFlags() []cli.Flag {
	return []cli.Flag{toggle("only-changes", "leave out what is unchanged"), onlyNewFlag()}
}

func catalogFlags() []cli.Flag {
	return []cli.Flag{
		text("config", "read settings from `FILE` instead of "+fn.ConfigName),
		text("kubernetes-version", "judge by Kubernetes `VERSION`, such as 1.34"),
		list("schemas", "read CRDs, OpenAPI documents or JSON Schemas from `PATH`"),
		toggle("no-catalog", "do not use the built-in schemas of custom resources"),
		list("readable", "let the input name files in `FOLDER`, outside its checkout"),
	}
}

func lintFlags() []cli.Flag {
	return append(slices.Concat(catalogFlags(), inputFlags()),
		list("existing", "consult the objects in `PATH` as already in the cluster"),
		list("previous", "judge objects as updates of those in `PATH`"),
		text("apply-mode", "the `MODE` in which objects will be applied: client or server"),
		text("pod-security", "the Pod Security `LEVEL` where a namespace names none"),
		toggle("placeholders", "do not judge values that hold ${VAR}"),
		list("skip", "do not judge a `KIND`"),
		list("exclude", "pass over the files in folders that match `GLOB`"),
		text("cache", "the `FOLDER` where pull keeps what it fetches"),
		list("repository", "take this checkout for the git or oci:// source at `URL`; URL=FOLDER names its folder"),
		list("rule", "set a rule's severity: `RULE=off|warning|error`"),
		text("fail-on", "exit 1 from this `LEVEL` on: error, unchecked or warning"),
	)
}

func reportFlags() []cli.Flag {
	return []cli.Flag{
		text("output", "the findings' `FORMAT`: text, short, markdown, json, sarif, junit or github", "o"),
		text("report-file", "write the findings to `FILE`, and only text to the terminal"),
		text("color", "`WHEN` to colour text: auto, always or never"),
	}
}

// configure gives the settings of --config or .slipway.yaml, with the flags over them.
func configure(c *cli.Context) (*fn.Config, error) { return setupOf(c).Read(c.Args().Slice()) }

func setupOf(c *cli.Context) fn.Setup {
	setup := fn.Setup{
		Found: fn.Found{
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

// applyFlags looks for the readable folders in some files.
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
	config.Flags = func(settings *lint.Config) { _ = applyLintFlags(c, settings) } // they are checked below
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
		"namespace-from": &r.NamespaceFrom, "image-pull-policy": &r.ImagePullPolicy, "order": &r.Order,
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
		"kubernetes-version": &l.KubernetesVersion, "apply-mode": &l.ApplyMode, "pod-security": &l.PodSecurity,
		"fail-on": &l.FailOn, "cache": &l.Cache,
	})
	replace(c, c.Bool, map[string]*bool{
		"no-lint": &l.Disabled, "no-catalog": &l.NoCatalog, "placeholders": &l.Placeholders, "fail-on-empty": &l.FailOnEmpty,
		"explore": &l.Explore,
	})
	replace(c, c.StringSlice, map[string]*[]string{"previous": &l.Previous})
	for name, setting := range map[string]*[]string{
		"schemas": &l.Schemas, "existing": &l.Existing, "exclude": &l.Exclude, "repository": &l.Repositories,
	} {
		*setting = slices.Concat(*setting, c.StringSlice(name))
	}
	l.Skip = slices.Concat(l.Skip, kinds(c, "skip"))

	switch c.Command.Name {
	case "diff": // a plan fails only on errors, unless its own flag says otherwise
		l.Disabled, l.FailOn = false, c.String("fail-on")
	case "lint", "lsp": // that setting is for rendering
		l.Disabled = false
	case "show": // what a configuration asks of linting does not hold here
		l.FailOn, l.FailOnEmpty = c.String("fail-on"), c.Bool("fail-on-empty")
	}
	l.Readable = c.StringSlice("readable")
	return addRules(l, c.StringSlice("rule"))
}

// replace gives some settings the values of their flags, where those are given.
func replace[T any](c *cli.Context, valueOf func(flag string) T, settings map[string]*T) {
	for flag, setting := range settings {
		if c.IsSet(flag) {
			*setting = valueOf(flag)
		}
	}
}

// kinds reads a flag whose values may have several, between commas or spaces.
func kinds(c *cli.Context, flag string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(c.StringSlice(flag), " "), ",", " "))
}

// addImages lets a flag change the configuration's rule for the same image, which would otherwise rename it first.
func addImages(config *render.Config, values []string) error {
	for _, value := range values {
		rule, err := render.ParseImage(value)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(config.Images, func(r render.Image) bool { return r.Name == rule.Name && r.Container == "" && r.Target == nil })
		if i < 0 {
			config.Images = append(config.Images, rule)
			continue
		}
		given := &config.Images[i]
		given.NewName = cmp.Or(rule.NewName, given.NewName)
		if rule.NewTag != "" || rule.Digest != "" {
			given.NewTag, given.Digest = rule.NewTag, rule.Digest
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
