package crossref

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// addresses is a fact that lists the Services that an object's values name, as in a URL or a host name.
type addresses []address

type address struct {
	// The namespace is empty for a bare host name.
	service, namespace, port string
	at                       mark
	// from and to are the address's byte offsets in the value.
	from, to int
	// mayBeUnused is set for a file that a chart writes, where a proxy often has routes to disabled components.
	mayBeUnused bool
}

func (m *marks) addAddresses(s *check.Subject, templates []pods.Template, refs []reftable.Ref) {
	var found []reftable.Address
	// The text of a list is not searched, since that would be done again for each of its items.
	mayHaveAny := s.Node != s.Tree.Root || bytes.Contains(s.Tree.Document.Body(), []byte(reftable.AddressHint))
	if mayHaveAny && !isForAnotherCluster(s) {
		isUnchecked := func(ref reftable.Ref) bool { return ref.Need == reftable.Unchecked }
		checked := slices.DeleteFunc(slices.Clone(refs), isUnchecked)
		search := reftable.Search{Known: checked, Custom: !s.Type.BuiltIn() && s.Group != manifest.CRDKind.Group}
		found = search.Addresses(s.Object, templates)
	}
	for _, template := range templates {
		found = append(found, reftable.BareHosts(template)...)
	}
	var all addresses
	for _, a := range found {
		isFile := s.GroupKind() == reftable.ConfigMap && strings.Contains(a.Node.Value, "\n")
		mayBeUnused := isFile && yamlnode.TextAt(s.Node, "metadata", "labels", "app.kubernetes.io/managed-by") == "Helm"
		all = append(all, address{
			service:     a.Service,
			namespace:   a.Namespace,
			port:        a.Port,
			at:          m.mark(a.Node).at,
			from:        a.From,
			to:          a.To,
			mayBeUnused: mayBeUnused,
		})
	}
	keepList(s, all)
}

// isForAnotherCluster reports whether an object's values may be meant for a cluster other than its own.
func isForAnotherCluster(s *check.Subject) bool {
	switch s.GroupKind() {
	case deployer.Application, deployer.ApplicationSet, deployer.ResourceSet:
		return true // what they deploy is judged in the cluster that it goes to
	}
	return s.Get("spec", "kubeConfig") != nil
}

func (all addresses) examine(x *examination) {
	if x.IsBuiltInFull(x.entry) { // its values are judged in the objects that they go into
		return
	}
	for _, a := range all {
		if p := x.examineAddress(a); p != nil {
			p.within = &finding.Substring{From: a.from, To: a.to}
		}
	}
	x.dropRepeats()
}

func (x *examination) examineAddress(a address) *problem {
	namespace := cmp.Or(a.namespace, x.entry.ScopedNamespace())
	wanted := index.Ref{GroupKind: reftable.Service, Namespace: namespace, Name: a.service}
	const absent = "Service %q is not in the input"
	switch found := x.Resolve(x.entry, wanted); {
	case found.State == index.Found:
		if a.port != "" && !slices.ContainsFunc(found.Entries, a.reaches) {
			isName := func(port string) bool { return !isNumber(port) }
			ports := slices.DeleteFunc(slices.Clone(index.FactOf[parts](found.Entries[0])), isName)
			help := suggestAmong(a.port, ports)
			return x.report(missingPort, a.at, help, "Service %q has no port %q", a.service, a.port)
		}
	case found.State == index.Generated:
	case found.IsObviousTypo:
		return x.report(missingObject, a.at, suggest.Question(found.Near), absent, a.service)
	case a.namespace == "":
		if help := x.helpForContainerAsHost(wanted); help != "" {
			return x.report(missingObject, a.at, help, absent, a.service)
		}
	case found.State == index.InOtherNamespace:
		if x.isMisplaced(wanted, found) {
			return x.report(wrongNamespace, a.at, "", inOtherNamespace,
				"Service", a.service, found.Namespace, a.namespace)
		}
	case found.State != index.Uncertain && !a.mayBeUnused && x.hasAllServices(a.namespace):
		help := cmp.Or(suggest.Question(found.Near), check.MadeElsewhereHelp)
		return x.report(missingObject, a.at, help, absent, a.service)
	}
	return nil
}

// hasAllServices reports whether a namespace is part of a whole cluster, and no operator adds Services to it.
func (x *examination) hasAllServices(namespace string) bool {
	isInCluster := x.entry.Unit().Cluster != ""
	return isInCluster && x.IsKnownInFull(x.entry, namespace) && !x.HasOperatorResource(index.Any, namespace)
}

// reaches reports whether the address's port can be reached through a Service.
func (a address) reaches(service *index.Entry) bool {
	for range index.Facts[headless](service) {
		return true
	}
	return service.Group != "" || index.FactOf[parts](service).has(a.port)
}

// helpForContainerAsHost returns help if a host has the name of a container, which works only in Docker Compose.
func (x *examination) helpForContainerAsHost(wanted index.Ref) string {
	candidates := x.pods().Find(index.Any, index.Any, wanted.Namespace)
	mayBeCreated := x.HasOperatorResource(wanted.Name, wanted.Namespace) || !x.IsKnownInFull(x.entry, wanted.Namespace)
	if len(candidates) > index.MaxCandidates || mayBeCreated || !x.HasKind(wanted) {
		return ""
	}
	for _, pod := range candidates {
		owner := pod.Owner
		if !owner.Document.Mentions(wanted.Name) {
			continue
		}
		for _, container := range yamlnode.Items(owner.Object().Get("spec", "template", "spec", "containers")) {
			if yamlnode.TextAt(container, "name") == wanted.Name {
				const help = "that is a container of %s %q, and no host: name a Service that selects its pod"
				return fmt.Sprintf(help, owner.Kind, owner.Name)
			}
		}
	}
	return ""
}

var secretsOf = check.Once(func(r *check.Run) *unit.Secrets { return unit.NewSecrets(r.Units) })

// onAddress narrows a finding to the address within its value. If the value holds a secret, it makes the finding
// say nothing of the address instead, since masking recognises only whole secrets.
func onAddress(
	c *check.Cluster, e *index.Entry, f finding.Finding, value string, within finding.Substring,
) finding.Finding {
	within.Value = value
	secrets := secretsOf(c.Run)
	switch text := value[within.From:within.To]; {
	case e.Kind == "Secret" || !strings.Contains(secrets.CopiesIn(e.Unit()).Mask(value), cmp.Or(text, value)):
		return f.WithMessage("an address in this value names a Service or a port that is not in the input").WithHelp("")
	case text != "":
		return f.OnSubstring(within)
	}
	return f
}
