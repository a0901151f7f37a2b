package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/lint"
)

// buildFlags are the flags of the commands that build units and do not lint them.
func buildFlags() []cli.Flag {
	own := []cli.Flag{
		listFlag("unit", "take only the units whose names match `PATTERN`, in which * stands for anything"),
		stringFlag("namespace", "render a chart in `NAMESPACE`", "n"),
	}
	building := only(lintFlags(),
		"config", "kubernetes-version", "schemas", "readable", "exclude", "cache", "repository",
		"stdin-filename", "fail-on", "fail-on-empty",
	)
	return slices.Concat(own, chartFlags(), building, only(reportFlags(), "color"))
}

func showFlags() []cli.Flag {
	own := []cli.Flag{boolFlag("list", "print only the units' names")}
	return slices.Concat(own, buildFlags(), only(lintFlags(), "existing"))
}

// show writes the objects to stdout even if some are missing. The reasons for that go to stderr.
func (s *session) show() error {
	_, workspace, err := s.prepare()
	if err != nil {
		return err
	}
	if s.Bool("list") {
		return s.listUnits(workspace)
	}
	report, objects, err := workspace.Show(s.ctx())
	if err != nil {
		return err
	}
	s.progress.stop()
	if _, err := s.out.Write(objects); err != nil {
		return err
	}
	s.options.NoSummary = true
	err = s.conclude(report, s.err, false)
	for _, note := range shortfallsOf(report.Summary) {
		_, _ = fmt.Fprintln(s.err, "slipway:", note)
	}
	return err
}

// shortfallsOf returns notes on how the output differs from what is really deployed.
func shortfallsOf(summary lint.Summary) (notes []string) {
	if summary.Unchecked > 0 {
		notes = append(notes, fmt.Sprintf("the output is not complete: %d unchecked", summary.Unchecked))
	} else if summary.Objects+summary.Errors == 0 {
		notes = append(notes, "no Kubernetes objects found")
	}
	if summary.UnjudgedValues > 0 {
		notes = append(notes, fmt.Sprintf("placeholder or encrypted values in the output: %d", summary.UnjudgedValues))
	}
	return notes
}

func (s *session) listUnits(workspace *fn.Workspace) error {
	names, err := workspace.Units(s.ctx())
	if err != nil {
		return err
	}
	s.progress.stop()
	var lines strings.Builder
	for _, name := range names {
		lines.WriteString(printable(name) + "\n")
	}
	_, err = io.WriteString(s.out, lines.String())
	return err
}
