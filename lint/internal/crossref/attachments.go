package crossref

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/gatewayapi"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

var notAllowed = &finding.Rule{
	Name: "ref/not-allowed", Severity: finding.Warning,
	Reason: "A Gateway, a listener, a backend or a certificate exists, and does not admit what refers to it.",
	Remedy: "Widen allowedRoutes, use a host name that the listener serves, or add a ReferenceGrant.",
}

// attachment is a fact: a route, a ListenerSet or a policy names a parent, or one section of a parent.
type attachment struct {
	kind      schema.GroupKind
	namespace string
	// An absent section or port has the mark of the name.
	name, section, port marked
	hostnames           []string
	hostnamesAt         mark
}

// ruleNames is a fact that lists the names of a route's rules.
type ruleNames []string

func isOfGatewayAPI(group string) bool {
	return group == gatewayapi.Group || group == gatewayapi.ExperimentalGroup
}

func isRoute(kind schema.GroupKind) bool {
	return isOfGatewayAPI(kind.Group) && strings.HasSuffix(kind.Kind, "Route")
}

// addAttachments keeps what a Gateway API object attaches to, and the listeners and rules that others may attach to.
func (m *marks) addAttachments(s *check.Subject) {
	switch kind := s.GroupKind(); {
	case gatewayapi.HasListeners(kind):
		s.Keep(gatewayapi.ParentOf(s.Get("spec")))
		if parent := s.Get("spec", "parentRef"); parent != nil {
			s.Keep(m.attachmentOf(parent))
		}
	case isRoute(kind):
		s.Keep(ruleNames(textsIn(s.Node, "spec/rules/*/name")))
		parents := yamlnode.Items(s.Get("spec", "parentRefs"))
		hostnames := s.Get("spec", "hostnames")
		for _, parent := range parents {
			a := m.attachmentOf(parent)
			a.hostnames = yamlnode.Texts(hostnames)
			a.hostnamesAt = a.section.at
			if len(parents) == 1 && len(a.hostnames) > 0 {
				a.hostnamesAt = m.mark(cmp.Or(yamlnode.Items(hostnames)...)).at
			}
			s.Keep(a)
		}
	case strings.HasSuffix(s.Kind, "Policy"):
		targets := yamlnode.Items(s.Get("spec", "targetRefs"))
		for _, target := range append(slices.Clip(targets), s.Get("spec", "targetRef")) {
			if yamlnode.TextAt(target, "sectionName") != "" {
				s.Keep(m.attachmentOf(target))
			}
		}
	}
}

func (m *marks) attachmentOf(ref *yaml.Node) *attachment {
	kind := gatewayapi.KindOf(ref, schema.GroupKind{Group: gatewayapi.Group, Kind: "Gateway"})
	name := m.mark(cmp.Or(yamlnode.Get(ref, "name"), ref))
	part := func(key string) marked {
		if n := yamlnode.Get(ref, key); n != nil {
			return m.mark(n)
		}
		return marked{at: name.at}
	}
	return &attachment{
		kind:      kind,
		namespace: yamlnode.TextAt(ref, "namespace"),
		name:      name,
		section:   part("sectionName"),
		port:      part("port"),
	}
}

// examine reports a problem only if every object with the parent's name refuses the attachment.
// An absent parent is reported elsewhere, as a dependency.
func (a *attachment) examine(x *examination) {
	wanted := index.Ref{GroupKind: a.kind, Namespace: cmp.Or(a.namespace, x.entry.ScopedNamespace()), Name: a.name.text}
	found := x.Resolve(x.entry, wanted)
	if found.State != index.Found || a.name.text == "" {
		return
	}
	var first *problem
	for _, parent := range found.Entries {
		p := x.refusalBy(parent, a)
		if p == nil || mayBeAmended(parent) {
			return
		}
		first = cmp.Or(first, p)
	}
	x.report(first.rule, first.at, first.help, "%s", first.message)
}

func (a *attachment) parent() string { return fmt.Sprintf("%s %q", a.kind.Kind, a.name.text) }

// mayBeAmended reports whether an object may have more fields in the cluster than it has in the input.
func mayBeAmended(e *index.Entry) bool { return !e.IsExisting() && e.Unfinished() }

// refusalBy returns the reason why parent e refuses an attachment, or nil if it accepts it.
func (x *examination) refusalBy(e *index.Entry, a *attachment) *problem {
	parent := index.FactOf[*gatewayapi.Parent](e)
	switch {
	case parent != nil && gatewayapi.HasListeners(x.entry.GroupKind()):
		if help := x.whyNotAmong(parent.ListenerSets, "allowedListeners", a); help != "" {
			const message = "%s admits no ListenerSet from %s"
			return newProblem(notAllowed, a.name.at, help, message, a.parent(), x.ownNamespace())
		}
	case parent != nil:
		return x.refusalByListeners(parent.Listeners, a)
	case e.GroupKind() == reftable.Service:
		if ports := index.FactOf[parts](e); len(ports) > 0 {
			return cmp.Or(a.checkName(ports, "port", a.section), a.checkName(ports, "port", a.port))
		}
	case isRoute(e.GroupKind()) && !strings.HasPrefix(a.section.text, "rule-"): // as Kuadrant calls unnamed ones
		return a.checkName(index.FactOf[ruleNames](e), "rule", a.section)
	}
	return nil
}

// checkName returns a problem if the attachment asks for a name that is not among the parent's names.
func (a *attachment) checkName(names []string, noun string, wanted marked) *problem {
	isWanted := func(name string) bool { return gatewayapi.MayEqual(name, wanted.text) }
	if wanted.text == "" || isFilledInLater(wanted.text) || slices.ContainsFunc(names, isWanted) {
		return nil
	}
	help := suggestAmong(wanted.text, names)
	return newProblem(missingPort, wanted.at, help, "%s has no %s %q", a.parent(), noun, wanted.text)
}
