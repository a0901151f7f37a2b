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

// addresses are the Services that an object's values name.
type addresses []address

type address struct {
	// The namespace is empty for a bare host name.
	service, namespace, port string
	at                       mark
	// from and to are its place in the value.
	from, to int
	// mayBeUnused is for a file that a chart writes, where a proxy often has routes to parts that are switched off.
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
		all = append(all, address{a.Service, a.Namespace, a.Port, m.mark(a.Node).at, a.From, a.To, mayBeUnused})
	}
	keepList(s, all)
}

// isForAnotherCluster reports whether an object's values may be meant for another cluster than its own.
func isForAnotherCluster(s *check.Subject) bool {
	switch s.GroupKind() {
	case deployer.Application, deployer.ApplicationSet, deployer.ResourceSet: // what they deploy is judged where it lands
		return true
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
	case found.State == index.Here:
		if a.port != "" && !slices.ContainsFunc(found.Entries, a.reaches) {
			isName := func(port string) bool { return !isNumber(port) }
			ports := slices.DeleteFunc(slices.Clone(index.FactOf[parts](found.Entries[0])), isName)
			return x.report(missingPort, a.at, offer(a.port, ports), "Service %q has no port %q", a.service, a.port)
		}
	case found.State == index.Made:
	case found.IsPlainTypo:
		return x.report(missingObject, a.at, suggest.Question(found.Near), absent, a.service)
	case a.namespace == "":
		if help := x.namesakeOfHost(wanted); help != "" {
			return x.report(missingObject, a.at, help, absent, a.service)
		}
	case found.State == index.Elsewhere:
		if x.isMisplaced(wanted, found) {
			return x.report(wrongNamespace, a.at, "", inOtherNamespace, "Service", a.service, found.Namespace, a.namespace)
		}
	case found.State != index.Unsure && !a.mayBeUnused && x.hasAllServices(a.namespace):
		return x.report(missingObject, a.at, cmp.Or(suggest.Question(found.Near), madeElsewhere), absent, a.service)
	}
	return nil
}

// hasAllServices reports whether a namespace is part of a whole cluster, and no operator adds Services to it.
func (x *examination) hasAllServices(namespace string) bool {
	return x.entry.Unit().Cluster != "" && x.IsKnownInFull(x.entry, namespace) && !x.HasOperated(index.Any, namespace)
}

func (a address) reaches(service *index.Entry) bool {
	for range index.Facts[headless](service) {
		return true
	}
	return service.Group != "" || index.FactOf[parts](service).has(a.port)
}

// namesakeOfHost gives help if a host has the name of a container, which would do in Docker Compose.
func (x *examination) namesakeOfHost(wanted index.Ref) string {
	candidates := x.pods().Find(index.Any, index.Any, wanted.Namespace)
	mayBeMade := x.HasOperated(wanted.Name, wanted.Namespace) || !x.IsKnownInFull(x.entry, wanted.Namespace)
	if len(candidates) > index.FewEnough || mayBeMade || !x.HasKind(wanted) {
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

var secretsOf = check.Once(func(r *check.Run) *unit.Secrets { return unit.SecretsOf(r.Units) })

// onAddress puts a finding on an address within its value. Masking knows only whole secrets,
// so a finding on a value that holds one says nothing of the address.
func onAddress(c *check.Cluster, e *index.Entry, f finding.Finding, value string, part finding.Substring) finding.Finding {
	part.Value = value
	secrets := secretsOf(c.Run)
	switch text := value[part.From:part.To]; {
	case e.Kind == "Secret" || !strings.Contains(secrets.CopiesIn(e.Unit()).Mask(value), cmp.Or(text, value)):
		return f.WithMessage("an address in this value names a Service or a port that is not in the input").WithHelp("")
	case text != "":
		return f.OnSubstring(part)
	}
	return f
}
