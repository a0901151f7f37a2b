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

// Placement is all that an object's own verdict knows of its file, its unit and its kind.
type Placement struct {
	// Type is nil for a kind without a schema.
	Type *openapi.Kind
	// The namespaces are as for an index.Entry.
	KnownNamespace, ScopedNamespace, StoredNamespace string
	// Unfinished is as for an index.Entry, and Incomplete says that the unit lacks objects.
	Unfinished, Incomplete bool
	// MayMove says that whoever deploys the unit still chooses its namespace, as for a base or a chart on its own.
	MayMove bool

	// unreached says that no cluster reaches the unit, so that the object may be a patch or a template.
	unreached bool
	apply     unit.Applying
	// A ${VAR} is filled in later if either is set, but an object may opt out of its unit's variables if canOptOut is.
	fileHasVariables, unitHasVariables, canOptOut bool
	// isShown says that the file is what slipway show has printed.
	isShown bool
}

// PlacementOf needs no tree.
func (c *Cluster) PlacementOf(e *index.Entry) Placement {
	u := e.Unit()
	return Placement{
		Type:            c.Catalog.Lookup(e.GroupVersionKind),
		KnownNamespace:  e.KnownNamespace(),
		ScopedNamespace: e.ScopedNamespace(),
		StoredNamespace: e.StoredNamespace(),
		Unfinished:      e.Unfinished(),
		Incomplete:      u.Missing != unit.Nothing,
		MayMove:         u.IsPart || u.IsChart && u.Deployer == nil,
		unreached:       u.Unreached,
		apply:           u.Apply,
		// clusterctl fills in the files that it names so.
		fileHasVariables: c.Placeholders || strings.HasPrefix(filepath.Base(e.File()), "cluster-template"),
		unitHasVariables: u.Placeholders,
		canOptOut:        u.Deployer != nil && c.sparing.Get(u, letsObjectsOptOut),
		isShown:          placeholder.IsShown(e.Document.Source.Text),
	}
}

// Subject is one object under judgement.
type Subject struct {
	*manifest.Object
	Placement
	Cluster *View

	entry *index.Entry
	// earlier is the object's previous state, whether it is updated or replaced.
	earlier *manifest.Object
	// before and after are the two sides of an update, with their defaults, once the server has judged.
	before, after *yaml.Node
	verdict       Verdict
	// needs are those of the family whose turn it is.
	needs   []Need
	results []provided

	templates []pods.Template
	searched  bool
	faults
	gaps
}

// NewSubject takes an entry and its object.
func (c *Cluster) NewSubject(e *index.Entry, o *manifest.Object) *Subject {
	return &Subject{Object: o, Placement: c.PlacementOf(e), Cluster: c.View(), entry: e}
}

// AskServer judges the object as it is applied.
func (s *Subject) AskServer(admission *apiserver.Admission) *apiserver.Verdict {
	answer := s.Cluster.Server.Judge(apiserver.Request{
		Kind:           s.GroupVersionKind,
		Type:           s.Type,
		Object:         Content(s.Object),
		Namespace:      s.requestNamespace(),
		NamespaceKnown: s.KnownNamespace != "",
		Mode:           s.ApplyMode(),
		Previous:       s.earlier,
		Recreated:      s.earlier != nil && s.verdict.Applying.Replaces,
		Cluster:        s.Cluster,
		Admission:      admission,
	})
	s.before, s.after = answer.Before, answer.After
	s.verdict.Applying.IsForced = answer.NeedsRecreation
	s.verdict.DependsOnPrevious = s.verdict.DependsOnPrevious || !answer.HoldsForRepeat
	return answer
}

// requestNamespace is never empty for a schema that gives no scope, since the server takes its kind as namespaced.
func (s *Subject) requestNamespace() string {
	if s.Type == nil || s.Type.Scope == openapi.UnknownScope {
		return cmp.Or(s.KnownNamespace, "default")
	}
	return s.StoredNamespace
}

// Previous is the earlier state that the object updates. It is nil if the object is judged as new.
func (s *Subject) Previous() *manifest.Object {
	s.verdict.DependsOnPrevious = true
	if s.verdict.Applying.Replaces {
		return nil
	}
	return s.earlier
}

// Entry tells where the object is written. A verdict that asks for it is not memoised.
func (s *Subject) Entry() *index.Entry {
	s.verdict.DependsOnFile = true
	return s.entry
}

// IsUnreached reports whether the input has clusters, and none deploys the object.
func (s *Subject) IsUnreached() bool { return s.unreached }

// Sides are the object's two states as the server compared them. They are nil if it did not.
func (s *Subject) Sides() (before, after *yaml.Node) { return s.before, s.after }

// Templates lists the object's pod templates.
func (s *Subject) Templates() []pods.Template {
	if !s.searched {
		s.templates, s.searched = pods.Find(s.Object, s.Type), true
	}
	return s.templates
}

// IsWhole reports whether a pod template is all that its pods get. One deep in a custom resource may be only
// a patch on the operator's own, or be for another namespace or cluster.
func (s *Subject) IsWhole(template pods.Template) bool {
	return s.Type.BuiltIn() || template.Spec == s.Get("spec", "template", "spec")
}

// UnusualOpening is how the object's document is set off, if the object is its first and the file is applied as it stands.
// Argo CD splits the files of a directory as kubectl does. The memo takes no document with an unusual opening.
func (s *Subject) UnusualOpening() yamltext.Opening {
	document := s.Tree.Document
	opening := document.Opening()
	if opening == yamltext.Usual || s.entry.Item > 0 ||
		s.entry.Unit().Locate(unit.FieldAt(s.Object, nil)).Span.Document != document {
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

// Reword changes the findings that report adds, and no others.
func (s *Subject) Reword(change func(finding.Finding) finding.Finding, report func()) {
	first := len(s.verdict.Findings)
	report()
	for i, f := range s.verdict.Findings[first:] {
		s.verdict.Findings[first+i] = change(f)
	}
}

// Keep keeps a fact of the object for the family's Finish.
func (s *Subject) Keep(fact index.Fact) { s.verdict.Facts = append(s.verdict.Facts, fact) }

// CountUnjudged counts a value that was passed over, and is not opaque.
func (s *Subject) CountUnjudged() { s.verdict.UnjudgedValues++ }

// MarkUnserved says that the server has no such kind, so that no further family checks the object.
func (s *Subject) MarkUnserved() { s.verdict.Unserved = true }

// IsUnserved reports whether the object was so marked.
func (s *Subject) IsUnserved() bool { return s.verdict.Unserved }

// HasErrors reports whether the server would refuse the object for what has been found so far.
func (s *Subject) HasErrors() bool { return s.HasErrorOn(func(string) bool { return true }) }

// HasErrorOn is HasErrors for some fields, which are given by their paths.
func (s *Subject) HasErrorOn(chosen func(field string) bool) bool {
	return slices.ContainsFunc(s.verdict.Findings, func(f finding.Finding) bool {
		return f.Rule().Severity == finding.Error && chosen(f.Field())
	})
}
