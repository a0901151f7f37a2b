package unit

import (
	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// Missing says how far a build falls short of what would be applied.
type Missing int

const (
	// Nothing is missing.
	Nothing Missing = iota
	// SomeObjects could not be read. The others are as they would be applied.
	SomeObjects
	// TheBuild failed or could not be tried. Any objects are only what it would have started from.
	TheBuild
)

// Failed returns a build that has no objects, only the reasons why it failed.
func Failed(reasons ...finding.Finding) Built { return Built{Missing: TheBuild, Findings: reasons} }

// NotPulled returns the failed build for an item that is not in the cache. at is the text that names the item,
// and subject is the object with that text, or zero if the text is in no object.
func NotPulled(item cache.Item, at finding.Location, subject finding.Subject) Built {
	f := finding.New(finding.Unchecked, "%s is not in the cache", item)
	f = f.WithHelp("run slipway pull on the same paths, which fetches it").WithMissingInput(f.Message(), finding.Pull)
	return Built{
		Missing:     TheBuild,
		Findings:    []finding.Finding{f.In(at).About(subject)},
		RemoteItems: []cache.Item{item},
	}
}

// Pulled records that a build is made from an item of the cache.
func Pulled(item cache.Item) Built { return Built{RemoteItems: []cache.Item{item}} }

// NotRead returns the unchecked finding for a path outside the read boundary, which the user's own tool would read.
func NotRead(what string, refusal *files.OutsideError) finding.Finding {
	f := finding.New(finding.Unchecked, "%s %s, so it was not read", what, refusal.Reason()).WithHelp(refusal.Help())
	if refusal.InGit {
		return f
	}
	return f.WithMissingInput(refusal.Path, finding.AllowReading)
}

// NotInSource returns the finding for a path outside the read boundary that Flux or Argo CD is asked to read.
// They have only the repository's files, so it is an error.
func NotInSource(what string, refusal *files.OutsideError) finding.Finding {
	if refusal.InGit {
		return finding.New(finding.GitOpsInvalid, "%s %s, which is no part of a source", what, refusal.Reason())
	}
	return finding.New(finding.GitOpsInvalid, "%s leads out of the repository", what)
}

// Omitted extends a finding that a path does not exist with the reason why the Flux source leaves the path out.
func Omitted(absent finding.Finding, omission *files.Omission) finding.Finding {
	if omission.IsUncertain {
		message := absent.Message() + " here, and was not checked, since " + omission.Reason()
		f := absent.WithRule(finding.Unchecked).WithMessage(message)
		return f.WithHelp("run slipway pull, or give that repository's checkout as a path too")
	}
	message := absent.Message() + " in the source, since " + omission.Reason()
	return absent.WithRule(finding.GitOpsInvalid).WithMessage(message).WithHelp("")
}
