package exploring

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/helm/explore"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// This file recognises the findings that are not a chart's faults, whatever else their variant changes.

// userRules are about the cluster, or about how well the values go together. No template can fix their findings.
var userRules = []string{
	"admission/over-quota",
	"practice/blocked-eviction",
	"ref/missing-class",
	"ref/missing-request",
	"server/cluster-dependent",
	"server/deprecated",
	"server/warning",
}

// isNeverAFault reports whether a finding about a variant's object is one that no chart is to blame for.
// A PodSecurityPolicy has no successor, so a switch that adds one is meant for old clusters.
func isNeverAFault(f finding.Finding) bool {
	object := f.Subject().Resource
	isForOldClusters := object != nil && object.Kind == "PodSecurityPolicy"
	return finding.IsUnchecked(f.Rule().Name) || slices.Contains(userRules, f.Rule().Name) || isForOldClusters
}

// blamesChart reports whether the chart is to blame, as far as can be told before the variant is shrunk.
// The search is not told about other faults, and so spends no steps on them.
func (f fault) blamesChart() bool {
	return !f.IsExcused && !f.blamesValue() && !f.isLeftToUser()
}

// blamesValue reports whether the faulty field is a copy of a value that was tried, and the template
// has put it where it belongs.
func (f fault) blamesValue() bool {
	switch {
	case f.Setting == nil || f.Setting.Kind == explore.FromSet:
		return false
	case f.Setting.Kind == explore.MadeUp:
		return true
	}
	return !f.isStructural()
}

// isStructural reports whether the text cannot be read, or has a key or a type that does not belong there.
func (f fault) isStructural() bool {
	ofText := []*finding.Rule{finding.Syntax, finding.DuplicateKey, finding.NotAnObject}
	return slices.Contains(ofText, f.Rule()) || f.FaultyPart() != finding.OfValue
}

// userProvidedKinds are the kinds that charts commonly leave for their users, or the cluster, to provide.
var userProvidedKinds = []string{"Secret", "PersistentVolumeClaim", "ClusterRole"}

// isLeftToUser reports whether a missing object has a user-provided kind, or a name that the user can choose.
func (f fault) isLeftToUser() bool {
	kind, _, _ := strings.Cut(f.Message(), " ")
	isUserProvided := f.FromValues || slices.Contains(userProvidedKinds, kind)
	return f.Rule() == finding.MissingObject && isUserProvided && !suggest.IsQuestion(f.Help())
}
