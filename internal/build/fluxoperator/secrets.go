package fluxoperator

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// secretsOf says which values the set puts into Secrets, so that they are masked in the set and its providers too.
func (s *set) secretsOf(inputs []*yaml.Node) unit.SecretValues {
	values := unit.SecretValues{InputSearches: []unit.InputSearch{func() []string { return s.inSecrets(inputs) }}}
	for _, provider := range s.providers.static {
		values.ValueObjects = append(values.ValueObjects, provider.Object)
	}
	return values
}

// markEncrypted copies the sops field into an object with encrypted values.
// Later stages recognize such values by that field, and do not judge them.
func (s *set) markEncrypted(object *yaml.Node) *yaml.Node {
	if yamlnode.CountPlaceholders(object, placeholder.Encrypted) == 0 {
		return object
	}
	record := s.Get("sops")
	for _, provider := range s.providers.static {
		record = cmp.Or(record, provider.Get("sops"))
	}
	return s.Merge(object, yamlnode.MappingOf("sops", record))
}

// inSecrets lists the data of the set's Secrets, and the inputs that occur in those data.
func (s *set) inSecrets(inputs []*yaml.Node) (values []string) {
	for _, object := range s.objects {
		if secret.Is(object) {
			values = append(values, secret.Data(object)...)
		}
	}
	data := strings.Join(values, "\n")
	given := yamlnode.Texts(yamlnode.NewList(inputs...))
	given = slices.Compact(slices.Sorted(slices.Values(given)))
	return append(values, slices.DeleteFunc(given, func(text string) bool { return !strings.Contains(data, text) })...)
}
