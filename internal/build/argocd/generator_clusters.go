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
	// isUncertain says that the cluster is a stub, and the selector asks for labels of it that are not known.
	isUncertain bool
}

// hasClusters reports whether a list of generators has a clusters generator, at any depth.
func hasClusters(generators *yaml.Node) bool {
	return slices.ContainsFunc(yamlnode.Items(generators), func(generator *yaml.Node) bool {
		return slices.ContainsFunc(typesOf(generator), func(name string) bool {
			return name == "clusters" || hasClusters(yamlnode.Get(generator, name, "generators"))
		})
	})
}

// clusters runs a clusters generator, which makes parameters of each cluster that it selects.
// Without cluster Secrets, it selects among stubs.
func (s *set) clusters(settings *yaml.Node, in scope) (sets []*yaml.Node, err error) {
	requirements, err := s.requirementsOf(yamlnode.Get(settings, "selector"), in)
	if err != nil {
		return nil, err
	}
	var matches []match
	if len(s.secrets) == 0 {
		matches = s.matchStubs(settings, requirements, in)
	} else {
		matches = s.matchSecrets(settings, requirements)
	}
	if !in.overrides {
		s.recordSearch(settings, len(matches) > 0, s.emptyClusters)
	}
	for _, m := range matches {
		values := yamlnode.Get(settings, "values")
		if m.isUncertain {
			values = unknownValues(aliasIn(m.parameters), values)
		}
		parameters, err := s.withValues(s.forTemplates(m.parameters), values, in)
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

// requirementsOf parses the selector of a clusters generator.
// Unlike the selector beside a generator, it accepts only valid label values.
func (s *set) requirementsOf(written *yaml.Node, in scope) (labels.Requirements, error) {
	filled, err := s.filledIn(in, written)
	if err != nil || yamlnode.IsEmpty(filled) {
		return nil, err
	}
	texts := yamlnode.Texts(filled)
	if i := slices.IndexFunc(texts, s.HasPlaceholder); i >= 0 {
		const message = "the selector's %q is filled in later, so its Applications were not checked"
		return nil, s.Unchecked(written, message, texts[i])
	}
	var decoded metav1.LabelSelector
	if json.Unmarshal(yamlnode.AppendJSON(nil, filled), &decoded) != nil {
		f := s.Invalid(written, "the selector's keys and values must be text")
		return nil, f.WithHelp("put numbers and booleans in quotes")
	}
	selector, err := metav1.LabelSelectorAsSelector(&decoded)
	if err != nil {
		// Of several errors in matchLabels, err names a random one.
		var options metav1validation.LabelSelectorValidationOptions
		faults := metav1validation.ValidateLabelSelector(&decoded, options, nil)
		return nil, s.Invalid(written, "Argo CD refuses the selector: %s", firstError(faults, err))
	}
	requirements, _ := selector.Requirements()
	return requirements, nil
}

// firstError returns the message that sorts first, without its examples.
func firstError(faults field.ErrorList, otherwise error) string {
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

// matchSecrets lists the clusters whose Secrets match. It adds Argo CD's own cluster if that has no Secret.
// That cluster then has no labels, so it matches only if there is no selector.
func (s *set) matchSecrets(settings *yaml.Node, requirements labels.Requirements) (matches []match) {
	takesLocal := len(requirements) == 0
	indexByName := map[string]int{}
	for _, secret := range s.secrets {
		has := labels.Set(secret.labels())
		// A label whose value is not known is taken to match.
		fails := func(r labels.Requirement) bool {
			return !r.Matches(has) && !secret.isUnknown(has[r.Key()])
		}
		if slices.ContainsFunc(requirements, fails) {
			continue
		}
		found := match{parameters: s.parametersOfSecret(secret)}
		name := yamlnode.TextAt(found.parameters, "name")
		server := yamlnode.TextAt(found.parameters, "server")
		takesLocal = takesLocal && server != deployer.ArgoLocalServer && name != deployer.ArgoLocalName
		if i, isRepeat := indexByName[name]; isRepeat { // Argo CD keeps one cluster of each name
			matches[i] = found
			continue
		}
		indexByName[name] = len(matches)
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
		const message = "the selector contradicts itself, so it matches no cluster"
		return s.FindingAt(finding.EmptyGenerator, selector, message)
	}
	f := s.FindingAt(finding.EmptyGenerator, selector, "the selector matches none of the cluster Secrets at hand")
	f = f.WithHelp("correct its labels, or add the cluster's Secret to the input")
	return f.WithMissingInput(s.Name(), finding.MatchClusters)
}
