package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/openapi"
)

// Placement is everything that an object's verdict may depend on from its file, its unit and its kind.
type Placement struct {
	// Type is nil for a kind without a schema.
	Type *openapi.Kind
	// The namespaces are the results of the index.Entry methods of the same names.
	KnownNamespace, ScopedNamespace, StoredNamespace string
	// Unfinished is the result of index.Entry.Unfinished.
	Unfinished bool
	// Incomplete means that some of the unit's objects are missing.
	Incomplete bool
	// MayMove means that whoever deploys the unit still chooses its namespace, as for a base or a chart on its own.
	MayMove bool

	// unreached means that no cluster deploys the unit, so the object may be a patch or a template.
	unreached bool
	apply     unit.ApplyOptions
	// If either of these is set, a ${VAR} in the object is filled in later.
	fileHasVariables, unitHasVariables bool
	// canOptOut means that the object can opt out of its unit's variables by an annotation.
	canOptOut bool
	// isShowOutput means that the file is the output of slipway show.
	isShowOutput bool
}

// PlacementOf returns an object's placement, without parsing the object.
func (c *Cluster) PlacementOf(e *index.Entry) Placement {
	u := e.Unit()
	return Placement{
		Type:            c.Catalog.Lookup(e.GroupVersionKind),
		KnownNamespace:  e.KnownNamespace(),
		ScopedNamespace: e.ScopedNamespace(),
		StoredNamespace: e.StoredNamespace(),
		Unfinished:      e.Unfinished(),
		Incomplete:      u.Missing != unit.Nothing,
		MayMove:         u.IsPartial || u.IsChart && u.Deployer == nil,
		unreached:       u.Unreached,
		apply:           u.Apply,
		// clusterctl substitutes the variables in files that have this prefix.
		fileHasVariables: c.Placeholders || strings.HasPrefix(filepath.Base(e.File()), "cluster-template"),
		unitHasVariables: u.HasPlaceholders,
		canOptOut:        u.Deployer != nil && c.allowsOptOut.Get(u, letsObjectsOptOut),
		isShowOutput:     placeholder.IsShown(e.Document.Source.Text),
	}
}

// Subject is the object that is being judged, with the verdict so far.
type Subject struct {
	*manifest.Object
	Placement
	Cluster *View

	entry *index.Entry
	// previous is the object's previous state, whether it is updated or replaced.
	previous *manifest.Object
	// before and after are the old and new states of an update, with defaults. AskServer sets them.
	before, after *yaml.Node
	verdict       Verdict
	// needs is the Needs of the family that is running.
	needs   []Need
	results []computed

	// templates caches the result of Templates once searched is set.
	templates []pods.Template
	searched  bool
	knownFaults
	incompleteness
}

// NewSubject returns a subject for an entry, whose parsed object is o.
func (c *Cluster) NewSubject(e *index.Entry, o *manifest.Object) *Subject {
	return &Subject{Object: o, Placement: c.PlacementOf(e), Cluster: c.View(), entry: e}
}

// AskServer returns the API server's verdict on applying the object.
func (s *Subject) AskServer(admission *apiserver.Admission) *apiserver.Verdict {
	answer := s.Cluster.Server.Judge(apiserver.Request{
		Kind:           s.GroupVersionKind,
		Type:           s.Type,
		Object:         Content(s.Object),
		Namespace:      s.requestNamespace(),
		NamespaceKnown: s.KnownNamespace != "",
		Mode:           s.ApplyMode(),
		Previous:       s.previous,
		Recreated:      s.previous != nil && s.verdict.ApplyEffect.Replaces,
		Cluster:        s.Cluster,
		Admission:      admission,
	})
	s.before, s.after = answer.Before, answer.After
	s.verdict.ApplyEffect.IsForced = answer.NeedsRecreation
	s.verdict.DependsOnPrevious = s.verdict.DependsOnPrevious || !answer.HoldsForRepeat
	return answer
}

// requestNamespace returns the namespace of the request to the server.
// It is never empty for a kind of unknown scope, since the server treats such a kind as namespaced.
func (s *Subject) requestNamespace() string {
	if s.Type == nil || s.Type.Scope == openapi.UnknownScope {
		return cmp.Or(s.KnownNamespace, "default")
	}
	return s.StoredNamespace
}

// Previous returns the earlier state that the object updates, or nil if the object is judged as new.
func (s *Subject) Previous() *manifest.Object {
	s.verdict.DependsOnPrevious = true
	if s.verdict.ApplyEffect.Replaces {
		return nil
	}
	return s.previous
}

// Entry returns the object's entry, which knows its file and unit. A verdict that calls it is not memoised.
func (s *Subject) Entry() *index.Entry {
	s.verdict.DependsOnFile = true
	return s.entry
}

// IsUnreached reports whether the input has clusters, and none deploys the object.
func (s *Subject) IsUnreached() bool { return s.unreached }

// ComparedStates returns the old and new states of the object as the server compared them, or nils if it did not.
func (s *Subject) ComparedStates() (before, after *yaml.Node) { return s.before, s.after }

// Templates lists the object's pod templates.
func (s *Subject) Templates() []pods.Template {
	if !s.searched {
		s.templates = pods.Find(s.Object, s.Type)
		s.searched = true
	}
	return s.templates
}

// IsCompleteTemplate reports whether a pod template describes its pods completely.
// A template deep in a custom resource may be only a patch on the operator's own,
// or be meant for another namespace or cluster.
func (s *Subject) IsCompleteTemplate(template pods.Template) bool {
	return s.Type.BuiltIn() || template.Spec == s.Get("spec", "template", "spec")
}

// UnusualOpening returns how the object's document starts, if the object is the first in its document and the file
// is applied as it is written. Otherwise it returns yamltext.Usual. Argo CD splits a directory's files as kubectl does.
//
// The result is not part of the memo's key, because a document with an unusual opening is never memoised.
func (s *Subject) UnusualOpening() yamltext.Opening {
	document := s.Tree.Document
	opening := document.Opening()
	if opening == yamltext.Usual || s.entry.Item > 0 {
		return yamltext.Usual
	}
	if origin := s.entry.Unit().Locate(unit.FieldAt(s.Object, nil)); origin.Span.Document != document {
		return yamltext.Usual
	}
	return opening
}

// Add reports a finding.
func (s *Subject) Add(f finding.Finding) { s.verdict.Findings = append(s.verdict.Findings, f) }

// Report reports a finding that has no help.
func (s *Subject) Report(rule *finding.Rule, at *yaml.Node, format string, args ...any) {
	s.Add(s.Finding(rule, at, format, args...))
}

// Reword calls report, and applies change to each finding that it adds.
func (s *Subject) Reword(change func(finding.Finding) finding.Finding, report func()) {
	first := len(s.verdict.Findings)
	report()
	for i, f := range s.verdict.Findings[first:] {
		s.verdict.Findings[first+i] = change(f)
	}
}

// Keep stores a fact about the object, for the family's Finish.
func (s *Subject) Keep(fact index.Fact) { s.verdict.Facts = append(s.verdict.Facts, fact) }

// CountUnjudged counts a value that was skipped although it is not opaque.
func (s *Subject) CountUnjudged() { s.verdict.UnjudgedValues++ }

// MarkUnserved records that the server has no such kind, so that no further family checks the object.
func (s *Subject) MarkUnserved() { s.verdict.Unserved = true }

// IsUnserved reports whether MarkUnserved has been called.
func (s *Subject) IsUnserved() bool { return s.verdict.Unserved }

// HasErrors reports whether the server would refuse the object for what has been found so far.
func (s *Subject) HasErrors() bool { return s.HasErrorOn(func(string) bool { return true }) }

// HasErrorOn is like HasErrors, but counts only the errors on the fields whose paths match.
func (s *Subject) HasErrorOn(matches func(field string) bool) bool {
	return slices.ContainsFunc(s.verdict.Findings, func(f finding.Finding) bool {
		return f.Rule().Severity == finding.Error && matches(f.Field())
	})
}
