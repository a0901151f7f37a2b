package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/slipway-krm/slipway/fn"
)

func stringFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Aliases: aliases}
}

func listFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage, Aliases: aliases, KeepSpace: true}
}

func boolFlag(name, usage string) cli.Flag {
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

// only keeps the flags that have one of the names.
func only(flags []cli.Flag, names ...string) []cli.Flag {
	return slices.DeleteFunc(flags, func(flag cli.Flag) bool { return !slices.Contains(names, flag.Names()[0]) })
}

func renderFlags() []cli.Flag {
	return []cli.Flag{
		stringFlag("namespace", "move objects, and the references to them, to `NAMESPACE`", "n"),
		stringFlag("namespace-from", "move only `NAMESPACE`, and objects that have none"),
		listFlag("image", "set an `IMAGE`: NAME:TAG or NAME=NEW[:TAG][@DIGEST]"),
		listFlag("registry", "move the images under one prefix to another: `FROM=TO`, where FROM may be *"),
		stringFlag("image-pull-policy", "set every container's pull `POLICY`"),
		listFlag("patch", "apply the strategic merge patches in `FILE`"),
		boolFlag("clean", "drop status and the metadata that the server writes"),
		listFlag("drop", "leave out a `KIND`"),
		stringFlag("order", "sort for an install or an uninstall: `ORDER`"),
		boolFlag("no-lint", "only render"),
	}
}

func fileFlags() []cli.Flag {
	return []cli.Flag{boolFlag("in-place", "replace the files"), boolFlag("diff", "show the change as a unified diff")}
}

// judgingFlags are the flags of lint and diff that render lacks, or gives another meaning.
func judgingFlags() []cli.Flag {
	return []cli.Flag{
		stringFlag("namespace", "the `NAMESPACE` where objects without one would land", "n"),
		stringFlag("base", "take the previous state from the same paths at a git `REVISION`"),
	}
}

func chartFlags() []cli.Flag {
	return []cli.Flag{
		listFlag("values", "render a chart with the values in `FILE`", "f"),
		listFlag("set", "set a chart's values, as in Helm: `KEY=VALUE`"),
		stringFlag("release-name", "render a chart as the release `NAME`"),
	}
}

// lintOnlyFlags are the flags that only the command lint has.
func lintOnlyFlags() []cli.Flag {
	return []cli.Flag{
		onlyNewFlag(),
		boolFlag("explore", "also try each chart on values that nobody gave"),
		boolFlag("fix", "make the safe fixes, and report what remains"),
		boolFlag("diff", "with --fix, only show the fixes as a unified diff"),
	}
}

func onlyNewFlag() cli.Flag {
	return boolFlag("only-new", "with --base, leave out the findings that the base has too")
}

// inputFlags are about the input as a whole.
func inputFlags() []cli.Flag {
	return []cli.Flag{
		boolFlag("fail-on-empty", "exit 1 if there is no object to check"),
		stringFlag("stdin-filename", "call stdin `NAME` in findings"),
	}
}

func diffFlags() []cli.Flag {
	return []cli.Flag{boolFlag("only-changes", "leave out what is unchanged"), onlyNewFlag()}
}

func catalogFlags() []cli.Flag {
	return []cli.Flag{
		stringFlag("config", "read settings from `FILE` instead of "+fn.ConfigName),
		stringFlag("kubernetes-version", "judge by Kubernetes `VERSION`, such as 1.34"),
		listFlag("schemas", "read CRDs, OpenAPI documents or JSON Schemas from `PATH`"),
		boolFlag("no-catalog", "do not use the built-in schemas of custom resources"),
		listFlag("readable", "let the input name files in `FOLDER`, outside its checkout"),
	}
}

// lintFlags are the flags of the lint stage, which lint, diff and render share.
func lintFlags() []cli.Flag {
	return append(slices.Concat(catalogFlags(), inputFlags()),
		listFlag("existing", "consult the objects in `PATH` as already in the cluster"),
		listFlag("previous", "judge objects as updates of those in `PATH`"),
		stringFlag("apply-mode", "the `MODE` in which objects will be applied: client or server"),
		stringFlag("pod-security", "the Pod Security `LEVEL` where a namespace names none"),
		boolFlag("placeholders", "do not judge values that hold ${VAR}"),
		listFlag("skip", "do not judge a `KIND`"),
		listFlag("exclude", "pass over the files in folders that match `GLOB`"),
		stringFlag("cache", "the `FOLDER` where pull keeps what it fetches"),
		listFlag("repository", "take this checkout for the git or oci:// source at `URL`; URL=FOLDER names its folder"),
		listFlag("rule", "set a rule's severity: `RULE=off|warning|error`"),
		stringFlag("fail-on", "exit 1 from this `LEVEL` on: error, unchecked or warning"),
	)
}

func reportFlags() []cli.Flag {
	return []cli.Flag{
		stringFlag("output", "the findings' `FORMAT`: text, short, markdown, json, sarif, junit or github", "o"),
		stringFlag("report-file", "write the findings to `FILE`, and only text to the terminal"),
		stringFlag("color", "`WHEN` to colour text: auto, always or never"),
	}
}
