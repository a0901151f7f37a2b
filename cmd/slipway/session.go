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
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/lint/report"
)

// session is one run of a command that has findings.
type session struct {
	*cli.Context
	streams
	options    report.Options
	reportFile *reportFile
	progress   *progress
	plan       bool
	changes    []lint.Change
}

func (std streams) action(command func(*session) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		file, err := newReportFile(c)
		if err != nil {
			return err
		}
		// A progress line would overwrite what the user is typing on stdin.
		typing := isTerminal(std.in) && slices.Contains(c.Args().Slice(), files.Stdin)
		s := &session{Context: c, streams: std, reportFile: file, options: report.Options{Format: c.String("output"), RunFile: runFile(c)}}
		s.progress = startProgress(std.err, isTerminal(std.err) && os.Getenv("TERM") != "dumb" && !typing, time.After)
		defer s.progress.stop()
		err = errors.Join(s.options.Validate(), suggest.OneOf("color", c.String("color"), "auto", "always", "never"))
		if err == nil {
			err = command(s)
		}
		// Helm drops stderr, so the file is the only place for the cause.
		if err != nil && !errors.Is(err, errFindings) {
			_ = file.write([]byte(describe(err))) // only the first error is reported
		}
		return err
	}
}

// runFile is the file that stands for the whole run: its configuration, or else its first path.
func runFile(c *cli.Context) string {
	if config := cmp.Or(c.String("config"), fn.ConfigName); files.IsFile(files.Disk(nil), config) {
		return config
	}
	return cmp.Or(c.Args().First(), c.String("stdin-filename"), files.Stdin)
}

// checkNamespaceFlags refuses a bad name under its flag, where the stages would name the configuration's key.
// Only rendering can write a variable.
func checkNamespaceFlags(c *cli.Context, rendering bool) error {
	for _, flag := range []string{"namespace", "namespace-from"} {
		name := c.String(flag)
		if name != "" && len(validation.IsDNS1123Label(name)) > 0 && (!rendering || !placeholder.In(name, placeholder.Variable)) {
			return fmt.Errorf("--%s %q is not a namespace's name: use up to 63 lower-case letters, digits and dashes", flag, name)
		}
	}
	return nil
}

// replaceFiles takes a broken seal for a finding that fails the run, since the report has named it.
func (s *session) replaceFiles(ctx context.Context, rendered *fn.Rendered) error {
	err := rendered.ReplaceFiles(ctx)
	if !errors.Is(err, fn.ErrSealed) {
		return err
	}
	_, _ = fmt.Fprintln(s.err, "slipway:", err)
	return errFindings
}

// interruptible turns the signals that would end the process into the end of a context, for work that writes files.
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

// conclude writes the findings. Unless always is set, text is left out when there is nothing to say.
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
	isText, empty := options.Format == "" || options.Format == "text", r.Summary.Objects+r.Summary.Skipped+r.Summary.Unchecked == 0
	if always || !isText || len(r.Findings) > 0 || empty || r.Summary.PassedOver > 0 || r.Failed {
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

// progress keeps one line of a terminal up to date during a long run.
type progress struct {
	done, total atomic.Int64
	// These count while charts are explored, which comes before the documents.
	charts, explored, tried atomic.Int64
	stop                    func()
}

const progressDelay, progressInterval = time.Second, 100 * time.Millisecond

func startProgress(terminal io.Writer, shown bool, after func(time.Duration) <-chan time.Time) *progress {
	p := &progress{stop: func() {}}
	if !shown {
		return p
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	p.stop = sync.OnceFunc(func() {
		close(stopping)
		<-stopped
	})
	go func() {
		defer close(stopped)
		for wait := progressDelay; ; wait = progressInterval {
			select {
			case <-stopping:
				if wait != progressDelay {
					_, _ = fmt.Fprint(terminal, "\r\x1b[K")
				}
				return
			case <-after(wait):
				_, _ = fmt.Fprint(terminal, "\r\x1b[K", p.line())
			}
		}
	}()
	return p
}

func (p *progress) count(total int) (done func()) {
	p.total.Store(int64(total))
	return func() { p.done.Add(1) }
}

func (p *progress) countCharts(total int) (tried, explored func()) {
	p.charts.Store(int64(total))
	return func() { p.tried.Add(1) }, func() { p.explored.Add(1) }
}

func (p *progress) line() string {
	switch {
	case p.total.Load() > 0:
		return fmt.Sprintf("checked %d of %d documents", p.done.Load(), p.total.Load())
	case p.charts.Load() > 0:
		return fmt.Sprintf("explored %d of %d charts, with %d sets of values", p.explored.Load(), p.charts.Load(), p.tried.Load())
	}
	return "reading and building..."
}
