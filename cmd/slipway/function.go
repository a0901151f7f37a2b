package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/lint"
)

// function runs Slipway without a command: as a KRM function, or as kustomize's exec plugin.
func (s *session) function() error {
	// Kustomize gives its plugin the configuration as a file, and a bare stream.
	_, isUnderKustomize := os.LookupEnv("KUSTOMIZE_PLUGIN_CONFIG_ROOT")
	isPlugin := isUnderKustomize && s.Args().Present()
	switch {
	case s.Args().Present() && !isPlugin:
		return unknownCommand(s.Context)
	case isTerminal(s.in):
		return cli.ShowAppHelp(s.Context)
	}
	if err := s.reportFile.checkBuilds(s.ctx(), fn.NewWorkspace(&fn.Config{}, fn.Request{})); err != nil {
		return err
	}
	request := fn.Request{Stdin: s.in, StdinName: s.String("stdin-filename"), Progress: s.progress.count}
	call, err := fn.ReadCall(s.ctx(), request)
	if err != nil {
		return err
	}
	if call.IsResourceList() {
		return s.respond(call)
	}
	var config *fn.Config
	switch {
	case isPlugin:
		if config, err = fn.ReadConfig(s.Args().First(), "."); err == nil {
			err = applyFlags(s.Context, config, files.Disk(nil))
		}
	case call.IsEmpty():
		// To a host, success without output means that every object is to be deleted.
		err = errors.New("stdin is empty: expected a ResourceList or manifests; slipway --help lists the commands")
	default:
		config, err = configure(s.Context)
	}
	if err != nil {
		return err
	}
	rendered, err := call.Render(s.ctx(), config)
	if err != nil {
		return err
	}
	return s.print(rendered)
}

// respond writes a ResourceList back, even if the run cannot start.
func (s *session) respond(call *fn.Call) error {
	config, err := s.functionConfig(call)
	var report *lint.Report
	var text []byte
	if err == nil {
		report, text, err = call.Respond(s.ctx(), config)
	}
	if err != nil {
		text = call.Refuse(err)
	}
	if _, failure := s.out.Write(text); err != nil || failure != nil {
		return errors.Join(err, failure)
	}
	return s.conclude(report, s.err, false)
}

// functionConfig returns the ResourceList's functionConfig, or else that of --config, with the flags applied.
func (s *session) functionConfig(call *fn.Call) (*fn.Config, error) {
	config, err := call.Config()
	switch {
	case err != nil:
	case config != nil && s.IsSet("config"):
		err = errors.New("give either a functionConfig or --config, not both")
	case s.IsSet("config"):
		config, err = fn.ReadConfig(s.String("config"), ".")
	case config == nil:
		config = &fn.Config{}
	}
	if err != nil {
		return nil, err
	}
	return config, applyFlags(s.Context, config, files.Disk(nil))
}

func unknownCommand(c *cli.Context) error {
	var names []string
	for _, command := range c.App.Commands {
		names = append(names, command.Name)
	}
	word := c.Args().First()
	if _, err := os.Stat(word); err == nil {
		return fmt.Errorf("unknown command %q; did you mean: slipway lint %s", word, word)
	}
	return fmt.Errorf("unknown command %q%s", word, suggest.Hint(word, names))
}
