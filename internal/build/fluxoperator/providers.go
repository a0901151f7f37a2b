package fluxoperator

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// providers is what the inputsFrom of a set comes to, in the cluster as it is so far.
type providers struct {
	cluster *gitops.Cluster
	set     gitops.Object

	static []gitops.Object
	// gaps has a reason for each entry whose inputs are not all known.
	gaps   []finding.Finding
	awaits []string
}

func providersOf(cluster *gitops.Cluster, set gitops.Object) *providers {
	p := &providers{cluster: cluster, set: set}
	for _, entry := range yamlnode.Items(set.Spec("inputsFrom")) {
		name, selector := yamlnode.Get(entry, "name"), yamlnode.Get(entry, "selector")
		switch hasName := yamlnode.Text(name) != ""; {
		case hasName == !yamlnode.IsNull(selector):
			p.gaps = append(p.gaps, set.Invalid(entry, "an entry of inputsFrom takes either a name or a selector"))
		case hasName:
			p.addNamed(name)
		default:
			p.addSelected(selector)
		}
	}
	return p
}

const giveWholeCluster = "lint the folder of the whole cluster, if this repository makes it"

func (p *providers) addNamed(name *yaml.Node) {
	if found := p.cluster.Find(deployer.InputProvider, p.set.Namespace(), name.Value); found.Exists() {
		p.add(name, found)
		return
	}
	var names []string
	for _, other := range p.inNamespace() {
		names = append(names, other.Name())
	}
	f := p.set.Unchecked(name, "the input provider %q is not at hand, so the objects for its inputs were not checked", name.Value)
	p.gaps = append(p.gaps, f.WithHelp(cmp.Or(suggest.DidYouMean(name.Value, names), giveWholeCluster)))
	p.await(name.Value)
}

func (p *providers) addSelected(written *yaml.Node) {
	var given metav1.LabelSelector
	faults := yamlnode.Decode(written, &given)
	selector, err := metav1.LabelSelectorAsSelector(&given)
	switch {
	case slices.ContainsFunc(yamlnode.Texts(written), p.set.IsUnfilled):
		p.gaps = append(p.gaps, p.set.Unchecked(written, "the selector is filled in later, so the objects for its inputs were not checked"))
		return
	case len(faults) > 0 || err != nil:
		p.gaps = append(p.gaps, p.set.Invalid(written, "this is not a valid label selector"))
		return
	}
	selected := slices.DeleteFunc(p.inNamespace(), func(provider gitops.Object) bool {
		return !selector.Matches(labels.Set(yamlnode.Strings(provider.Get("metadata", "labels"))))
	})
	if len(selected) == 0 {
		f := p.set.Unchecked(written, "no input provider at hand matches the selector, so the objects for its inputs were not checked")
		p.gaps = append(p.gaps, f.WithHelp(giveWholeCluster))
	}
	p.add(written, selected...)
	// Any later unit may have another. The count makes the set outdated when one does.
	p.await(fmt.Sprintf("%s, beyond the first %d", selector, len(selected)))
}

func (p *providers) await(name string) {
	p.awaits = append(p.awaits, finding.Resource{Kind: deployer.InputProvider.Kind, Namespace: p.set.Namespace(), Name: name}.String())
}

// inNamespace lists the providers that the set can reach, by name. One that is built again counts as it was built last.
func (p *providers) inNamespace() (found []gitops.Object) {
	for _, provider := range p.cluster.All(deployer.InputProvider) {
		if p.cluster.Find(deployer.InputProvider, p.set.Namespace(), provider.Name()).Object == provider.Object {
			found = append(found, provider)
		}
	}
	slices.SortFunc(found, func(a, b gitops.Object) int { return cmp.Compare(a.Name(), b.Name()) })
	return found
}

// add takes the providers that one entry names. Only the first that is not static is reported.
func (p *providers) add(entry *yaml.Node, found ...gitops.Object) {
	isReported := false
	for _, provider := range found {
		isRepeat := slices.ContainsFunc(p.static, func(earlier gitops.Object) bool { return earlier.Object == provider.Object })
		switch sort := yamlnode.Text(provider.Spec("type")); {
		case sort == "Static" && !isRepeat:
			p.static = append(p.static, provider)
		case sort != "Static" && !isReported:
			const message = "the provider %q gets its inputs in the cluster (type %q), so the objects for them were not checked"
			f := p.set.Unchecked(entry, message, provider.Name(), sort)
			p.gaps = append(p.gaps, f.WithHelp("to check them, lint a copy that has an example under inputs"))
			isReported = true
		}
	}
}
