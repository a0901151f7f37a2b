package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/slipway-krm/slipway/internal/base/suggest"
)

func flagsOf(app *cli.App, command *cli.Command) []cli.Flag {
	if command == nil || command.Name == app.Name {
		return app.Flags
	}
	return command.Flags
}

// usageError adds a suggestion to the parser's error about an unknown flag.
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
		name := strings.TrimLeft(arg, "-")
		return slices.ContainsFunc(known, func(flag cli.Flag) bool {
			return slices.Contains(flag.Names(), name) && flag.(cli.DocGenerationFlag).TakesValue()
		})
	}
	var command, flags, rest []string
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			rest = append(rest, args[i+1:]...)
			i = len(args)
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
