// Slipway renders and lints Kubernetes manifests, as a KRM function or from the
// command line, without a cluster.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/slipway-krm/slipway/cmd/slipway/internal/heap"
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

// streams are the process's standard input, output and error.
type streams struct{ in, out, err *os.File }

func main() {
	heap.Pace()
	std := streams{os.Stdin, os.Stdout, os.Stderr}
	// Kustomize writes advice to the log and to os.Stderr, where it would come between the findings.
	// A nil file refuses writes. The runtime does not need os.Stderr to print a panic's trace.
	log.SetOutput(io.Discard)
	os.Stderr = nil
	os.Exit(std.run(os.Args))
}

// run runs the command line, and returns the exit status.
func (std streams) run(args []string) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			const format = "slipway: internal error: %s; please report it with the input that caused it\n"
			_, _ = fmt.Fprintf(std.err, format, printable(fmt.Sprint(cause)))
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

// describe formats an error for stderr, with a line for each cause.
func describe(err error) (text string) {
	for line := range strings.SplitSeq(err.Error(), "\n") {
		text += "slipway: " + printable(line) + "\n"
	}
	return text
}

// printable escapes the characters with which users' text could control a terminal or a CI log.
func printable(text string) string { return visible.Line(visible.Text(text)) }
