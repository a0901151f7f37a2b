package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/urfave/cli/v2"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/schemas"
)

// completionData is the data for a script's template. Each string is a list of words.
// Flags and Arguments are keyed by command, and Values by flag.
type completionData struct {
	Commands                 string
	Flags, Arguments, Values map[string]string
}

func completionDataOf(app *cli.App) completionData {
	var commands, rules, versions []string
	flags := map[string]string{}
	for _, command := range app.VisibleCommands() {
		commands = append(commands, command.Name)
		names := []string{"--help"}
		for _, flag := range command.VisibleFlags() {
			if name := flag.Names()[0]; name != "help" {
				names = append(names, "--"+name)
			}
		}
		flags[command.Name] = strings.Join(names, " ")
	}
	for _, rule := range lint.Rules() {
		rules = append(rules, rule.Name)
	}
	for version := schemas.Oldest(); version <= schemas.Latest(); version++ {
		versions = append(versions, version.String())
	}
	const formats = "text short markdown json sarif junit github"
	return completionData{
		Commands: strings.Join(commands, " "),
		Flags:    flags,
		Arguments: map[string]string{
			"install":    "kustomize helm",
			"completion": "bash zsh fish powershell",
			"rules":      strings.Join(rules, " "),
		},
		Values: map[string]string{
			"--output":             formats,
			"-o":                   formats,
			"--color":              "auto always never",
			"--fail-on":            "error unchecked warning",
			"--apply-mode":         "client server",
			"--order":              "install uninstall",
			"--pod-security":       "privileged baseline restricted",
			"--image-pull-policy":  "Always IfNotPresent Never",
			"--rule":               strings.Join(rules, " "),
			"--kubernetes-version": strings.Join(versions, " "),
		},
	}
}

func completion(c *cli.Context) error {
	script, ok := completions[c.Args().First()]
	if !ok || c.NArg() != 1 {
		return errors.New("name a shell: bash, zsh, fish or powershell")
	}
	functions := template.FuncMap{"split": strings.Fields}
	parsed := template.Must(template.New("").Funcs(functions).Parse(script))
	return parsed.Execute(c.App.Writer, completionDataOf(c.App))
}

// completeUnitFlags returns the flags of all commands that take --unit.
func completeUnitFlags() []cli.Flag {
	return append(imagesFlags(), only(showFlags(), "list", "existing")...)
}

// completeUnit lists all the units of a command line that is still being typed.
// If the line has no path yet, it uses the working folder. It never waits for stdin.
func (s *session) completeUnit() error {
	config, err := configure(s.Context)
	if err != nil {
		return err
	}
	request := s.requestOfFlags()
	request.Units = nil
	request.Stdin = strings.NewReader("")
	if len(request.Paths) == 0 {
		request.Paths = []string{"."}
	}
	for i, path := range request.Paths {
		below, isInHome := strings.CutPrefix(path, "~/") // the shell has not expanded it yet
		if home, err := os.UserHomeDir(); err == nil && isInHome {
			request.Paths[i] = filepath.Join(home, below)
		}
	}
	return s.listUnits(fn.NewWorkspace(config, request))
}
