package main

import (
	"slices"

	"github.com/urfave/cli/v2"
)

func (std streams) newApp() *cli.App {
	app := &cli.App{
		Name:  "slipway",
		Usage: "render and lint Kubernetes manifests, with the API server's own verdict",
		UsageText: "slipway COMMAND [FLAGS] [PATH...]\n" +
			"slipway [FLAGS] < RESOURCELIST     as a KRM function, under kustomize or kpt",
		Description: "A PATH is a file, a folder or -; none means stdin.\n" +
			"Exit status: 0 clean, 1 findings, 2 could not run.",
		Flags:                     hidden(slices.Concat(renderFlags(), lintFlags(), reportFlags())),
		Action:                    std.action((*session).function),
		Commands:                  std.commands(),
		Writer:                    std.out,
		ErrWriter:                 std.err,
		DisableSliceFlagSeparator: true,
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	for _, command := range app.Commands {
		command.OnUsageError = usageError
		command.HideHelpCommand = true
	}
	return app
}

func (std streams) commands() []*cli.Command {
	return []*cli.Command{
		{
			Name:      "render",
			Usage:     "set images, namespace and more, then lint the result",
			ArgsUsage: "[PATH...]",
			Flags:     slices.Concat(renderFlags(), fileFlags(), chartFlags(), lintFlags(), reportFlags()),
			Action:    std.action((*session).render),
		},
		{
			Name:      "lint",
			Usage:     "report what the API server would refuse",
			ArgsUsage: "[PATH...]",
			Flags:     slices.Concat(lintOnlyFlags(), judgingFlags(), chartFlags(), lintFlags(), reportFlags()),
			Action:    std.action((*session).lint),
		},
		{
			Name:      "diff",
			Usage:     "show what applying would create, update and delete",
			ArgsUsage: "--base REVISION|--previous PATH [PATH...]",
			Flags:     slices.Concat(diffFlags(), judgingFlags(), chartFlags(), lintFlags(), reportFlags()),
			Action:    std.action((*session).diff),
		},
		{
			Name:      "show",
			Usage:     "print the objects that the input deploys, as built",
			ArgsUsage: "[PATH...]",
			Flags:     showFlags(),
			Action:    std.action((*session).show),
		},
		{
			Name:      "pull",
			Usage:     "fetch the charts, sources and files that the input names",
			ArgsUsage: "[PATH...]",
			Flags:     pullFlags(),
			Action:    std.action((*session).pull),
		},
		{
			Name:      "images",
			Usage:     "list the images that the input deploys",
			ArgsUsage: "[PATH...]",
			Flags:     imagesFlags(),
			Action:    std.action((*session).images),
		},
		{
			Name:        "lsp",
			Usage:       "serve an editor as a language server, on stdin and stdout",
			Description: "The flags hold for each of the editor's folders, and relative paths start there.",
			Flags:       lspFlags(),
			Action:      std.serve,
		},
		{
			Name:      "explain",
			Usage:     "show a field's type, merge key and children",
			ArgsUsage: "KIND[.FIELD...]",
			Flags:     catalogFlags(),
			Action:    explain,
		},
		{
			Name:   "api-resources",
			Usage:  "list the known kinds",
			Flags:  catalogFlags(),
			Action: apiResources,
		},
		{
			Name:      "rules",
			Usage:     "list the rules, or explain one",
			ArgsUsage: "[RULE]",
			Action:    rules,
		},
		{
			Name:      "install",
			Usage:     "register as kustomize's plugin or Helm's post-renderer",
			ArgsUsage: "kustomize|helm",
			Action:    install,
		},
		{
			Name:   "version",
			Usage:  "show the version, and the linked Kubernetes release",
			Action: version,
		},
		{
			Name:      "completion",
			Usage:     "print a shell's completion script",
			ArgsUsage: "bash|zsh|fish|powershell",
			Action:    completion,
		},
		{
			Name:   "complete-unit",
			Hidden: true,
			Flags:  completeUnitFlags(),
			Action: std.action((*session).completeUnit),
		},
	}
}
