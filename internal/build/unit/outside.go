package unit

import (
	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// NotRead is the finding for something beyond the boundary that its own tool would read. It is unchecked.
func NotRead(what string, refusal *files.OutsideError) finding.Finding {
	f := finding.New(finding.Unchecked, "%s %s, so it was not read", what, refusal.Reason()).WithHelp(refusal.Help())
	if refusal.InGit {
		return f
	}
	return f.Lacking(refusal.Path, finding.AllowReading)
}

// NotInSource is the finding for something beyond the boundary that Flux or Argo CD is asked to read.
// They have only the repository's files, so it is an error.
func NotInSource(what string, refusal *files.OutsideError) finding.Finding {
	if refusal.InGit {
		return finding.New(finding.GitOpsInvalid, "%s %s, which is no part of a source", what, refusal.Reason())
	}
	return finding.New(finding.GitOpsInvalid, "%s leads out of the repository", what)
}
