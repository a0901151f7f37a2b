package unit

import (
	"errors"
	"maps"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// remedies groups the findings about unavailable files by cause, for the report's summary.
var remedies = map[*files.Cause]*finding.Remedy{
	files.OutsideSparseCheckout: {
		Summary: "files are outside the sparse checkout, and git has not fetched them",
		Help:    files.OutsideSparseCheckout.Help,
	},
	files.InPartialClone: {
		Summary: "files have changed, and git has not fetched what they were",
		Help:    files.InPartialClone.Help,
	},
	files.InLFS: {
		Summary: "files are only pointers of Git LFS",
		Help:    files.InLFS.Help,
	},
	files.Encrypted: {
		Summary: "files are encrypted by git-crypt",
		Help:    files.Encrypted.Help,
	},
	files.BehindFilter: {
		Summary: "files have changed, and only a filter of git can read what they were",
		Help:    files.BehindFilter.Help,
	},
}

// Unavailable returns an unchecked finding if err is a files.UnavailableError.
// display formats a path as the user would write it.
func Unavailable(err error, display func(path string) string) (_ finding.Finding, isUnavailable bool) {
	refusal, isUnavailable := errors.AsType[*files.UnavailableError](err)
	if !isUnavailable {
		return finding.Finding{}, false
	}
	path := display(refusal.Path)
	f := finding.New(finding.Unchecked, "%s %s", path, refusal.Cause.Reason).WithHelp(refusal.Cause.Help)
	return f.WithMissingInput(path, remedies[refusal.Cause]).In(finding.Location{File: path}), true
}

// IsUnavailable reports whether a finding came from Unavailable.
func IsUnavailable(f finding.Finding) bool {
	return slices.Contains(slices.Collect(maps.Values(remedies)), f.MissingInput().Remedy)
}
