package argocd

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// match is a cluster that a clusters generator selects.
type match struct {
	parameters *yaml.Node
	// isDoubtful says that the selector asks for labels of a stand-in that are not known.
	isDoubtful bool
}

// hasClusters reports whether a clusters generator is among some generators, however deep.
func hasClusters(generators *yaml.Node) bool {
	return slices.ContainsFunc(yamlnode.Items(generators), func(generator *yaml.Node) bool {
		return slices.ContainsFunc(typesOf(generator), func(name string) bool {
			return name == "clusters" || hasClusters(yamlnode.Get(generator, name, "generators"))
		})
	})
}

// clusters makes parameters of each cluster that the generator selects. Without cluster Secrets, those are stand-ins.
func (s *set) clusters(settings *yaml.Node, in scope) (sets []*yaml.Node, err error) {
	demands, err := s.demandsOf(yamlnode.Get(settings, "selector"), in)
	if err != nil {
		return nil, err
	}
	var matches []match
	if len(s.secrets) == 0 {
		matches = s.matchStandIns(settings, demands, in)
	} else {
		matches = s.matchSecrets(settings, demands)
	}
	if !in.overrides {
		s.noteSearch(settings, len(matches) > 0, s.emptyClusters)
	}
	for _, m := range matches {
		values := yamlnode.Get(settings, "values")
		if m.isDoubtful {
			values = unknownValues(aliasIn(m.parameters), values)
		}
		parameters, err := s.withValues(s.inSyntax(m.parameters), values, in)
		if err != nil {
			return nil, err
		}
		if err := s.SpendBytes(settings, fill.SizeOf(parameters)); err != nil {
			return nil, err
		}
		sets = append(sets, parameters)
	}
	if yamlnode.IsTrue(yamlnode.Get(settings, "flatList")) {
		sets = []*yaml.Node{s.MadeFrom(settings, yamlnode.MappingOf("clusters", yamlnode.NewList(sets...)))}
	}
	return sets, nil
}

// demandsOf reads a generator's selector. Unlike the one beside a generator, it takes only what may be a label.
func (s *set) demandsOf(written *yaml.Node, in scope) (labels.Requirements, error) {
	filled, err := s.filledIn(in, written)
	if err != nil || yamlnode.IsEmpty(filled) {
		return nil, err
	}
	texts := yamlnode.Texts(filled)
	if i := slices.IndexFunc(texts, s.IsUnfilled); i >= 0 {
		return nil, s.Unchecked(written, "the selector's %q is filled in later, so its Applications were not checked", texts[i])
	}
	var typed metav1.LabelSelector
	if json.Unmarshal(yamlnode.AppendJSON(nil, filled), &typed) != nil {
		return nil, s.Invalid(written, "the selector's keys and values must be text").WithHelp("put numbers and booleans in quotes")
	}
	selector, err := metav1.LabelSelectorAsSelector(&typed)
	if err != nil {
		// Of several faults in matchLabels, the library names one by chance.
		faults := metav1validation.ValidateLabelSelector(&typed, metav1validation.LabelSelectorValidationOptions{}, nil)
		return nil, s.Invalid(written, "Argo CD refuses the selector: %s", firstOf(faults, err))
	}
	demands, _ := selector.Requirements()
	return demands, nil
}

// firstOf is the fault that sorts first, in a few words.
func firstOf(faults field.ErrorList, otherwise error) string {
	var texts []string
	for _, fault := range faults {
		texts = append(texts, fault.ErrorBody())
	}
	if len(texts) == 0 {
		return otherwise.Error()
	}
	text, _, _ := strings.Cut(slices.Min(texts), " (e.g.")
	return text
}

// matchSecrets adds Argo CD's own cluster, unless it has a Secret. Without one it has no labels, so no selector takes it.
func (s *set) matchSecrets(settings *yaml.Node, demands labels.Requirements) (matches []match) {
	takesLocal, locations := len(demands) == 0, map[string]int{}
	for _, secret := range s.secrets {
		has := labels.Set(secret.labels())
		// A label whose value is not known is taken to match.
		fails := func(demand labels.Requirement) bool {
			return !demand.Matches(has) && !secret.isUnknown(has[demand.Key()])
		}
		if slices.ContainsFunc(demands, fails) {
			continue
		}
		found := match{parameters: s.parametersOfSecret(secret)}
		name, server := yamlnode.TextAt(found.parameters, "name"), yamlnode.TextAt(found.parameters, "server")
		takesLocal = takesLocal && server != deployer.ArgoLocalServer && name != deployer.ArgoLocalName
		if i, isRepeat := locations[name]; isRepeat { // Argo CD keeps one cluster of each name
			matches[i] = found
			continue
		}
		locations[name] = len(matches)
		matches = append(matches, found)
	}
	if !takesLocal {
		return matches
	}
	local := yamlnode.FromValue(map[string]any{
		"name":           deployer.ArgoLocalName,
		"nameNormalized": deployer.ArgoLocalName,
		"server":         deployer.ArgoLocalServer,
		"project":        "",
	})
	return append(matches, match{parameters: s.MadeFrom(settings, local)})
}

func (s *set) emptyClusters(settings *yaml.Node) finding.Finding {
	selector := yamlnode.Get(settings, "selector")
	if len(s.secrets) == 0 {
		return s.Fault(finding.EmptyGenerator, selector, "the selector contradicts itself, so it matches no cluster")
	}
	f := s.Fault(finding.EmptyGenerator, selector, "the selector matches none of the cluster Secrets at hand")
	return f.WithHelp("correct its labels, or add the cluster's Secret to the input").Lacking(s.Name(), finding.MatchClusters)
}
