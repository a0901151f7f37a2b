package fn

import (
	"io"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// Request says what a run reads.
type Request struct {
	// Paths are files and folders. The path "-", or no path at all, means Stdin.
	Paths []string
	Stdin io.Reader
	// StdinName is the name that findings give Stdin, instead of "-". No file of that name is read.
	StdinName string
	// Omit lists files in those folders that serve another purpose, such as a report.
	Omit []string
	// Base is a git revision. The same paths at that revision are the previous state.
	Base string
	// OnlyNew leaves out the findings that the paths had at Base too. It applies only to Lint, Diff and Fix.
	OnlyNew bool
	// Units are patterns for the names of units, in which * matches anything. They apply to Show, Units and Images.
	Units []string
	// Release applies to the charts among the paths, and to those of the previous state.
	Release ReleaseOptions
	// Progress is told how many documents there are, and returns what to call after each. It may be nil.
	Progress func(total int) (done func())
	// ExploringProgress is told how many charts there are to explore. It returns what to call
	// after each set of values, and after each chart. It may be nil.
	ExploringProgress func(charts int) (tried, explored func())

	// disk returns a project's view of the files, which has its own working folder. It may be nil.
	disk func() files.Files
}

func (r Request) readsStdin() bool { return len(r.Paths) == 0 || slices.Contains(r.Paths, files.Stdin) }
