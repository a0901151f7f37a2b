// Package check is what a family of rules is written against.
package check

import (
	"cmp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/openapi"
)

// Family is some rules and the code that reports them.
type Family struct {
	Rules []*finding.Rule
	// CRDs describes, as YAML, kinds that no user has a CRD for.
	CRDs string
	// Start prepares the family for one scope.
	Start func(*Scope) Checker
}

// Checker is a family at work. Any function may be nil; Record and Check run concurrently.
type Checker struct {
	// Check judges an object. Its tree is let go afterwards.
	Check func(*Subject)
	// Record sees the objects that count as present but are not judged.
	Record func(*Subject)
	// Finish reports what needs all objects to tell.
	Finish func() []finding.Finding
}

// Each is Start for a family that keeps nothing between objects.
func Each(check func(*Subject)) func(*Scope) Checker {
	return func(*Scope) Checker { return Checker{Check: check} }
}

// Settings are the user's, as far as rules depend on them.
type Settings struct {
	// DefaultNamespace is empty if it is not known where objects without a namespace land.
	DefaultNamespace string
	ApplyMode        unit.ApplyMode
	PodSecurity      string
	Placeholders     bool
}

// Scope is the objects of one cluster, as rules see them.
type Scope struct {
	Settings
	Catalog *openapi.Catalog
	Server  *apiserver.Server
	// Admission is set up by the admission families, before any object is judged.
	Admission *apiserver.Admission
	// Input is judged. Existing is already in the cluster.
	Input, Existing *manifest.Batch
	// AllUnits are those of the whole run, in order.
	AllUnits []*unit.Unit
	// Shared has what families work out once for all scopes of the run, each under a key of a type of its own.
	Shared *sync.Map
	// Units has the unit of each source.
	Units   map[*yamltext.Source]*unit.Unit
	Enabled func(*finding.Rule) bool

	named lazy.Map[schema.GroupKind, map[[2]string]*manifest.Object]
}

// Find lists the objects of a kind, with the input's in place of existing ones of the same name.
func (s *Scope) Find(kind schema.GroupKind) []*manifest.Object {
	return slices.DeleteFunc(slices.Concat(s.Existing.Find(kind), s.Input.Find(kind)), func(o *manifest.Object) bool {
		return s.Get(kind, s.NamespaceOf(o), o.Name()) != o
	})
}

// Get finds one object. The namespace of a cluster-scoped one is empty.
func (s *Scope) Get(kind schema.GroupKind, namespace, name string) *manifest.Object {
	return s.named.Get(kind, s.byNamespaceAndName)[[2]string{namespace, name}]
}

func (s *Scope) byNamespaceAndName(kind schema.GroupKind) map[[2]string]*manifest.Object {
	objects := map[[2]string]*manifest.Object{}
	for _, o := range slices.Concat(s.Existing.Find(kind), s.Input.Find(kind)) {
		if !o.IsLocal() {
			objects[[2]string{s.NamespaceOf(o), o.Name()}] = o
		}
	}
	return objects
}

// NamespaceOf is where an object would be stored: nowhere if it is cluster-scoped.
func (s *Scope) NamespaceOf(o *manifest.Object) string {
	if s.Catalog.Scope(o.GroupKind()) == openapi.ClusterScoped {
		return ""
	}
	return cmp.Or(s.KnownNamespaceOf(o), "default")
}

// KnownNamespaceOf is the namespace that an object, its unit or the user names. It is empty if none does.
func (s *Scope) KnownNamespaceOf(o *manifest.Object) string {
	if namespace := o.Namespace(); namespace != "" {
		return namespace
	}
	return cmp.Or(s.Units[o.Tree.Document.Source].Namespace, s.DefaultNamespace)
}

// NamespaceLabels are those of a Namespace of the scope, as the server stores them.
func (s *Scope) NamespaceLabels(name string) (labels map[string]string, known bool) {
	labels = map[string]string{"kubernetes.io/metadata.name": name}
	namespace := s.Get(schema.GroupKind{Kind: "Namespace"}, "", name)
	if namespace == nil {
		return labels, false
	}
	for key, value := range namespace.Labels() {
		labels[key] = cmp.Or(labels[key], value)
	}
	return labels, true
}

// Handle finds an object of the input again after its tree was let go.
type Handle struct{ Document, Item int32 }

// Subject is one object under judgement.
type Subject struct {
	*manifest.Object
	Scope  *Scope
	Unit   *unit.Unit
	Handle Handle
	// Type is nil for a kind without a schema.
	Type *openapi.Kind
	// Previous is the earlier state that the object updates. If the object is judged as new all the same, that state is in Replaced.
	Previous, Replaced *manifest.Object
	// Unserved says that the server has no such kind, so nothing else matters.
	Unserved bool
	// Gated has the fields in use that a feature gate may switch off.
	Gated []*yaml.Node
	// UnjudgedValues counts the values that were passed over, besides the opaque ones.
	UnjudgedValues int
	// Verdict is nil until the server has judged.
	Verdict  *apiserver.Verdict
	Findings []finding.Finding
	// Notices say which checks were left out because of the errors in Findings.
	Notices []finding.Finding

	templates []pods.Template
	searched  bool
	faults
}

// NewSubject starts the judgement of an object.
func (s *Scope) NewSubject(o *manifest.Object, handle Handle) *Subject {
	return &Subject{Object: o, Scope: s, Unit: s.Units[o.Tree.Document.Source], Handle: handle, Type: s.Catalog.Lookup(o.GroupVersionKind)}
}

// Judge asks the server about the object.
func (s *Subject) Judge() *apiserver.Verdict {
	return s.Scope.Server.Judge(apiserver.Request{
		Kind: s.GroupVersionKind, Type: s.Type, Object: s.Content(), Namespace: s.requestNamespace(),
		Mode: s.ApplyMode(), Previous: cmp.Or(s.Previous, s.Replaced), Recreated: s.Replaced != nil,
		Cluster: s.Scope, Admission: s.Scope.Admission, NamespaceKnown: s.Scope.KnownNamespaceOf(s.Object) != "",
	})
}

// requestNamespace is never empty for a schema that gives no scope, since the server takes its kind as namespaced.
func (s *Subject) requestNamespace() string {
	if s.Type == nil || s.Type.Scope == openapi.UnknownScope {
		return cmp.Or(s.Scope.KnownNamespaceOf(s.Object), "default")
	}
	return s.Scope.NamespaceOf(s.Object)
}

// Templates lists the object's pod templates.
func (s *Subject) Templates() []pods.Template {
	if !s.searched {
		s.templates, s.searched = pods.Find(s.Object, s.Type), true
	}
	return s.templates
}

// Unfinished reports whether the object lies beneath a build that failed, which might have added to it,
// or may be a patch. What it lacks is then no fault.
func (s *Subject) Unfinished() bool { return s.Unit.Missing == unit.TheBuild || s.Unit.Undeployed }

// Add reports a finding.
func (s *Subject) Add(f finding.Finding) { s.Findings = append(s.Findings, f) }

// Report reports a finding that has no help.
func (s *Subject) Report(rule *finding.Rule, at *yaml.Node, format string, args ...any) {
	s.Add(s.Finding(rule, at, format, args...))
}

// HasErrors reports whether the server would refuse the object for what has been found so far.
func (s *Subject) HasErrors() bool { return len(finding.Errors(s.Findings)) > 0 }

// LeaveOut notes a check that cannot run because of the object's errors. That is reported if they are silenced.
func (s *Subject) LeaveOut(what string) {
	if s.CountOpaque(s.Node) > 0 {
		notice := s.Finding(finding.Unchecked, s.Get("kind"), "%s could not be checked, since some values are placeholders or encrypted", what)
		s.Notices = append(s.Notices, notice.WithHelp(finding.FillIn.Help).Lacking(s.Resource().String(), finding.FillIn))
		return
	}
	notice := s.Finding(finding.Unchecked, s.Get("kind"), "%s could not be checked, because of a fault that is not reported as an error", what)
	s.Notices = append(s.Notices, notice.WithHelp("correct the fault, whose rule is ignored, turned off or made a warning"))
}
