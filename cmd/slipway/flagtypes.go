package main

import "github.com/urfave/cli/v2"

// The library asks each flag for its names once for every other flag, and its own flags
// run a regular expression each time. These give their names as they are.
type (
	textFlag   struct{ *cli.StringFlag }
	listFlag   struct{ *cli.StringSliceFlag }
	toggleFlag struct{ *cli.BoolFlag }
)

func (f textFlag) Names() []string   { return append([]string{f.Name}, f.Aliases...) }
func (f listFlag) Names() []string   { return append([]string{f.Name}, f.Aliases...) }
func (f toggleFlag) Names() []string { return []string{f.Name} }

func text(name, usage string, aliases ...string) cli.Flag {
	return textFlag{&cli.StringFlag{Name: name, Usage: usage, Aliases: aliases}}
}

func list(name, usage string, aliases ...string) cli.Flag {
	return listFlag{&cli.StringSliceFlag{Name: name, Usage: usage, Aliases: aliases, KeepSpace: true}}
}

func toggle(name, usage string) cli.Flag {
	return toggleFlag{&cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}}
}

// hidden hides flags from the main help. The KRM function takes the flags of render, which has its own help.
func hidden(flags []cli.Flag) []cli.Flag {
	for _, flag := range flags {
		switch flag := flag.(type) {
		case textFlag:
			flag.Hidden = true
		case listFlag:
			flag.Hidden = true
		case toggleFlag:
			flag.Hidden = true
		}
	}
	return flags
}
