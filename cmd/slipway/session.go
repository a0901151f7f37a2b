package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/lint/report"
)

// session is one run of a command that reads an input and reports findings.
type session struct {
	*cli.Context
	streams
	options    report.Options
	reportFile *reportFile
	progress   *progress
	// plan is set for diff, whose report also lists the changes.
	plan    bool
	changes []lint.Change
}

// action adapts a method of session to the command-line library.
func (std streams) action(command func(*session) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		file, err := newReportFile(c)
		if err != nil {
			return err
		}
		// A progress line would overwrite what the user is typing on stdin.
		typing := isTerminal(std.in) && slices.Contains(c.Args().Slice(), files.Stdin)
		showsProgress := isTerminal(std.err) && os.Getenv("TERM") != "dumb" && !typing
		s := &session{
			Context:    c,
			streams:    std,
			options:    report.Options{Format: c.String("output"), RunFile: runFile(c)},
			reportFile: file,
			progress:   startProgress(std.err, showsProgress, time.After),
		}
		defer s.progress.stop()
		err = errors.Join(s.options.Validate(), suggest.OneOf("color", c.String("color"), "auto", "always", "never"))
		if err == nil {
			err = command(s)
		}
		// Helm discards a post-renderer's stderr, so only the report file can show the cause.
		if err != nil && !errors.Is(err, errFindings) {
			_ = file.write([]byte(describe(err))) // only the first error is reported
		}
		return err
	}
}

// runFile returns the file that findings about the whole run are attached to: the configuration, or the first path.
func runFile(c *cli.Context) string {
	if config := cmp.Or(c.String("config"), fn.ConfigName); files.IsFile(files.Disk(nil), config) {
		return config
	}
	return cmp.Or(c.Args().First(), c.String("stdin-filename"), files.Stdin)
}

// interruptible returns a context that a signal cancels instead of ending the process.
// It is for work that writes files.
func interruptible() (ctx context.Context, stop func()) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (s *session) colors(to *os.File) bool {
	if when := s.String("color"); when == "always" || when == "never" {
		return when == "always"
	}
	return isTerminal(to) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// conclude writes the report, and returns errFindings if it fails the run.
// Unless always is set, a text report is left out when it has nothing to say.
func (s *session) conclude(r *lint.Report, to *os.File, always bool) error {
	s.progress.stop()
	options := s.options
	if s.reportFile.path != "" {
		var text bytes.Buffer
		if err := errors.Join(s.write(&text, r, options), s.reportFile.write(text.Bytes())); err != nil {
			return err
		}
		options.Format = ""
	}
	options.Color = s.colors(to)
	isText := options.Format == "" || options.Format == "text"
	empty := r.Summary.Objects+r.Summary.Skipped+r.Summary.Unchecked == 0
	hasNews := len(r.Findings) > 0 || empty || r.Summary.PassedOver > 0 || r.Failed
	if always || !isText || hasNews {
		if err := s.write(to, r, options); err != nil {
			return err
		}
	}
	if empty && !isText && options.Format != "short" && to != s.err {
		_, _ = fmt.Fprintln(s.err, "slipway: no Kubernetes objects found")
	}
	if r.Failed {
		return errFindings
	}
	return nil
}

func (s *session) write(w io.Writer, r *lint.Report, options report.Options) error {
	if s.plan {
		return report.WritePlan(w, r, s.changes, options)
	}
	return report.Write(w, r, options)
}
