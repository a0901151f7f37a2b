// Slipway renders and lints Kubernetes manifests, as a KRM function or from the
// command line, without a cluster.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/slipway-krm/slipway/cmd/slipway/internal/heap"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/base/visible"
)

// The exit statuses.
const (
	exitClean = iota
	exitFindings
	exitCannotRun
)

// errFindings ends a run whose findings have been written.
var errFindings = errors.New("there are findings")

// streams are the process's standard ones.
type streams struct{ in, out, err *os.File }

func main() {
	heap.Pace()
	std := streams{os.Stdin, os.Stdout, os.Stderr}
	// Kustomize writes advice to both of these, and it would come between the findings.
	// A nil file refuses writes. The runtime prints a panic's trace without it.
	log.SetOutput(io.Discard)
	os.Stderr = nil
	os.Exit(std.run(os.Args))
}

func (std streams) run(args []string) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			_, _ = fmt.Fprintf(std.err, "slipway: internal error: %s; please report it with the input that caused it\n", printable(fmt.Sprint(cause)))
			status = exitCannotRun
		}
	}()
	app := std.newApp()
	switch err := app.Run(flagsFirst(app, args)); {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		_, _ = fmt.Fprint(std.err, describe(err))
		return exitCannotRun
	}
}

// describe gives each cause a line.
func describe(err error) (text string) {
	for line := range strings.SplitSeq(err.Error(), "\n") {
		text += "slipway: " + printable(line) + "\n"
	}
	return text
}

// printable keeps users' text from steering a terminal or a log.
func printable(text string) string { return visible.Line(visible.Text(text)) }

func (std streams) newApp() *cli.App {
	app := &cli.App{
		Name:  "slipway",
		Usage: "render and lint Kubernetes manifests, with the API server's own verdict",
		UsageText: "slipway COMMAND [FLAGS] [PATH...]\n" +
			"slipway [FLAGS] < RESOURCELIST     as a KRM function, under kustomize or kpt",
		Description: "A PATH is a file, a folder or -; none means stdin.\n" +
			"Exit status: 0 clean, 1 findings, 2 could not run.",
		Flags:  hidden(slices.Concat(renderFlags(), lintFlags(), reportFlags())),
		Action: std.action((*session).function),
		Commands: []*cli.Command{
			{
				Name: "render", Usage: "set images, namespace and more, then lint the result", ArgsUsage: "[PATH...]", Action: std.action((*session).render),
				Flags: slices.Concat(renderFlags(), fileFlags(), chartFlags(), lintFlags(), reportFlags()),
			},
			{
				Name: "lint", Usage: "report what the API server would refuse", ArgsUsage: "[PATH...]", Action: std.action((*session).lint),
				Flags: slices.Concat(linterFlags(), judgingFlags(), chartFlags(), lintFlags(), reportFlags()),
			},
			{
				Name: "diff", Usage: "show what applying would create, update and delete", ArgsUsage: "--base REVISION|--previous PATH [PATH...]", Action: std.action((*session).diff),
				Flags: slices.Concat(diffFlags(), judgingFlags(), chartFlags(), lintFlags(), reportFlags()),
			},
			{
				Name: "show", Usage: "print the objects that the input deploys, as built", ArgsUsage: "[PATH...]",
				Action: std.action((*session).show), Flags: showFlags(),
			},
			{Name: "pull", Usage: "fetch the charts, sources and files that the input names", ArgsUsage: "[PATH...]", Action: std.action((*session).pull), Flags: pullFlags()},
			{
				Name: "images", Usage: "list the images that the input deploys", ArgsUsage: "[PATH...]", Action: std.action((*session).images),
				Flags: imagesFlags(),
			},
			{
				Name: "lsp", Usage: "serve an editor as a language server, on stdin and stdout", Action: std.serve,
				Description: "The flags hold for each of the editor's folders, and relative paths start there.",
				Flags:       serverFlags(),
			},
			{Name: "explain", Usage: "show a field's type, merge key and children", ArgsUsage: "KIND[.FIELD...]", Action: explain, Flags: catalogFlags()},
			{Name: "api-resources", Usage: "list the known kinds", Action: apiResources, Flags: catalogFlags()},
			{Name: "rules", Usage: "list the rules, or explain one", ArgsUsage: "[RULE]", Action: rules},
			{Name: "install", Usage: "register as kustomize's plugin or Helm's post-renderer", ArgsUsage: "kustomize|helm", Action: install},
			{Name: "version", Usage: "show the version, and the linked Kubernetes release", Action: version},
			{Name: "completion", Usage: "print a shell's completion script", ArgsUsage: "bash|zsh|fish|powershell", Action: completion},
			{Name: "complete-unit", Hidden: true, Action: std.action((*session).completeUnit), Flags: completeUnitFlags()},
		},
		Writer: std.out, ErrWriter: std.err,
		DisableSliceFlagSeparator: true,
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	for _, command := range app.Commands {
		command.OnUsageError, command.HideHelpCommand = usageError, true
	}
	return app
}

func flagsOf(app *cli.App, command *cli.Command) []cli.Flag {
	if command == nil || command.Name == app.Name {
		return app.Flags
	}
	return command.Flags
}

func usageError(c *cli.Context, err error, _ bool) error {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !unknown {
		return err
	}
	var names []string
	for _, flag := range flagsOf(c.App, c.Command) {
		names = append(names, "--"+flag.Names()[0])
	}
	return fmt.Errorf("unknown flag --%s%s", name, suggest.Hint("--"+name, names))
}

// flagsFirst orders arguments as command, flags, paths, since the parser stops at the first path.
func flagsFirst(app *cli.App, args []string) []string {
	var known []cli.Flag
	for _, command := range app.Commands {
		known = append(known, command.Flags...)
	}
	takesValue := func(arg string) bool {
		return slices.ContainsFunc(known, func(flag cli.Flag) bool {
			return slices.Contains(flag.Names(), strings.TrimLeft(arg, "-")) && flag.(cli.DocGenerationFlag).TakesValue()
		})
	}
	var command, flags, rest []string
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			rest, i = append(rest, args[i+1:]...), len(args)
		case arg == "--version" && command == nil:
			command = []string{"version"}
		case len(arg) > 1 && arg[0] == '-':
			flags = append(flags, arg)
			if !takesValue(arg) {
				continue
			}
			i++
			if i == len(args) {
				return slices.Concat(args[:1], command, flags) // the parser then reports that the value is missing
			}
			flags = append(flags, args[i])
		case command == nil && rest == nil && (app.Command(arg) != nil || arg == "help"):
			command = []string{arg}
		default:
			rest = append(rest, arg)
		}
	}
	if rest != nil && !slices.Contains(command, "help") {
		flags = append(flags, "--")
	}
	return slices.Concat(args[:1], command, flags, rest)
}
