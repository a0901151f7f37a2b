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

// providers are the input providers that a set's inputsFrom selects, in the cluster as it is so far.
type providers struct {
	cluster *gitops.Cluster
	set     gitops.Object

	// static has the providers of the type Static, which are the only ones whose inputs are known.
	static []gitops.Object
	// gaps has a finding for each entry whose inputs are not all known.
	gaps []finding.Finding
	// awaits names the providers that a later unit may still add.
	awaits []string
}

func providersOf(cluster *gitops.Cluster, set gitops.Object) *providers {
	p := &providers{cluster: cluster, set: set}
	for _, entry := range yamlnode.Items(set.Spec("inputsFrom")) {
		name := yamlnode.Get(entry, "name")
		selector := yamlnode.Get(entry, "selector")
		hasName := yamlnode.Text(name) != ""
		hasSelector := !yamlnode.IsNull(selector)
		switch {
		case hasName == hasSelector:
			p.gaps = append(p.gaps, set.Invalid(entry, "an entry of inputsFrom takes either a name or a selector"))
		case hasName:
			p.addNamed(name)
		default:
			p.addSelected(selector)
		}
	}
	return p
}

func (p *providers) addNamed(name *yaml.Node) {
	if found := p.cluster.Find(deployer.InputProvider, p.set.Namespace(), name.Value); found.Exists() {
		p.add(name, found)
		return
	}
	var names []string
	for _, other := range p.inNamespace() {
		names = append(names, other.Name())
	}
	const message = "the input provider %q is not at hand, so the objects for its inputs were not checked"
	f := p.set.Unchecked(name, message, name.Value)
	p.gaps = append(p.gaps, f.WithHelp(cmp.Or(suggest.DidYouMean(name.Value, names), gitops.HelpWholeCluster)))
	p.await(name.Value)
}

func (p *providers) addSelected(written *yaml.Node) {
	var given metav1.LabelSelector
	faults := yamlnode.Decode(written, &given)
	selector, err := metav1.LabelSelectorAsSelector(&given)
	switch {
	case slices.ContainsFunc(yamlnode.Texts(written), p.set.HasPlaceholder):
		const message = "the selector is filled in later, so the objects for its inputs were not checked"
		p.gaps = append(p.gaps, p.set.Unchecked(written, message))
		return
	case len(faults) > 0 || err != nil:
		p.gaps = append(p.gaps, p.set.Invalid(written, "this is not a valid label selector"))
		return
	}
	selected := slices.DeleteFunc(p.inNamespace(), func(provider gitops.Object) bool {
		return !selector.Matches(labels.Set(yamlnode.Strings(provider.Get("metadata", "labels"))))
	})
	if len(selected) == 0 {
		const message = "no input provider at hand matches the selector, so the objects for its inputs were not checked"
		p.gaps = append(p.gaps, p.set.Unchecked(written, message).WithHelp(gitops.HelpWholeCluster))
	}
	p.add(written, selected...)
	// A later unit may add a provider that matches. The count then changes this text, which makes the set outdated.
	p.await(fmt.Sprintf("%s, beyond the first %d", selector, len(selected)))
}

func (p *providers) await(name string) {
	provider := finding.Resource{Kind: deployer.InputProvider.Kind, Namespace: p.set.Namespace(), Name: name}
	p.awaits = append(p.awaits, provider.String())
}

// inNamespace lists the providers in the set's namespace, sorted by name. Of several with one name it takes the latest.
func (p *providers) inNamespace() (found []gitops.Object) {
	for _, provider := range p.cluster.All(deployer.InputProvider) {
		if p.cluster.Find(deployer.InputProvider, p.set.Namespace(), provider.Name()).Object == provider.Object {
			found = append(found, provider)
		}
	}
	slices.SortFunc(found, func(a, b gitops.Object) int { return cmp.Compare(a.Name(), b.Name()) })
	return found
}

// add records the providers that one entry selects. It reports only the first that is not static.
func (p *providers) add(entry *yaml.Node, found ...gitops.Object) {
	isReported := false
	for _, provider := range found {
		isRepeat := slices.ContainsFunc(p.static, func(earlier gitops.Object) bool {
			return earlier.Object == provider.Object
		})
		switch providerType := yamlnode.Text(provider.Spec("type")); {
		case providerType == "Static" && !isRepeat:
			p.static = append(p.static, provider)
		case providerType != "Static" && !isReported:
			const message = "the provider %q gets its inputs in the cluster (type %q), " +
				"so the objects for them were not checked"
			f := p.set.Unchecked(entry, message, provider.Name(), providerType)
			p.gaps = append(p.gaps, f.WithHelp("to check them, lint a copy that has an example under inputs"))
			isReported = true
		}
	}
}
