package crossref

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/secretkeys"
)

func lookupBeside(s *check.Subject) secretkeys.Lookup {
	return func(kind schema.GroupKind, name string) *yaml.Node {
		if e := s.Cluster.Get(kind, s.StoredNamespace, name); e != nil {
			return e.Object().Node
		}
		return nil
	}
}

func addWrittenKeys(s *check.Subject) {
	if written := secretkeys.WrittenFor(s.Object, lookupBeside(s)); written != nil {
		s.Keep(written)
	}
}

// examineMadeKeys follows a need to a Secret that controllers write.
// Other provisions of that name are only guesses, and do not count beside a controller that owns the Secret.
func (x *examination) examineMadeKeys(n need, found index.Resolution) {
	if n.kind != reftable.Secret || len(n.parts) == 0 {
		return
	}
	var keys secretkeys.Set
	var maker *index.Entry
	isOwned, isGuessed := false, false
	for _, p := range found.Provisions {
		written := index.FactOf[*secretkeys.Written](p.Maker)
		if written == nil {
			isGuessed = true
			continue
		}
		if mayBeAmended(p.Maker) {
			return
		}
		keys = append(keys, written.Keys...)
		if !isOwned {
			maker, isOwned = p.Maker, !written.Adds
		}
	}
	for _, e := range found.Entries {
		keys = append(keys, index.FactOf[parts](e)...)
		isGuessed = isGuessed || len(index.FactOf[parts](e)) == 0
	}
	if maker == nil || !isOwned && (isGuessed || len(found.Entries) == 0) {
		return
	}
	for _, key := range n.parts {
		if !keys.MayHave(key.text) {
			const message = "%s %q writes no key %q into Secret %q"
			x.report(missingKey, key.at, offerKeys(key.text, keys), message, maker.Kind, maker.Name, key.text, n.name.text)
		}
	}
}

func offerKeys(key string, keys secretkeys.Set) string {
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	if question := suggest.DidYouMean(key, keys); question != "" || len(keys) == 0 || len(keys) > 8 {
		return question
	}
	return "the keys are " + strings.Join(keys, ", ")
}

// templatePaths lead from an ExternalSecret's template to what is executed with its keys.
var templatePaths = [][]string{{"data"}, {"metadata", "labels"}, {"metadata", "annotations"}, {"templateFrom", "*", "literal"}}

// checkTemplateKeys finds the keys that an ExternalSecret's templates read, and that none of its sources can give.
func checkTemplateKeys(s *check.Subject) {
	spec := secretkeys.ExternalSpec(s.Object)
	template := yamlnode.Get(spec, "target", "template")
	if template == nil || s.Unfinished {
		return
	}
	lookup := lookupBeside(s)
	fetched := secretkeys.Fetched(spec, lookup)
	if fetched.IsOpen() || len(fetched) == 0 { // one without sources is a patch, or is refused
		return
	}
	checkText := func(text string, at *yaml.Node) {
		keys, _ := secretkeys.Reads(text)
		for _, key := range keys {
			if !fetched.MayHave(key) {
				const message = "the template reads the key %q, which neither data nor dataFrom gives"
				s.Add(s.Finding(missingKey, at, message, key).WithHelp(offerKeys(key, fetched)))
			}
		}
	}
	for _, path := range templatePaths {
		yamlnode.Select(template, path, func(texts *yaml.Node) {
			yamlnode.Walk(texts, func(_ string, n *yaml.Node) bool {
				checkText(yamlnode.Text(n), n)
				return true
			})
		})
	}
	yamlnode.Select(template, []string{"templateFrom", "*", "configMap"}, func(from *yaml.Node) {
		configMap := lookup(reftable.ConfigMap, yamlnode.TextAt(from, "name"))
		yamlnode.Select(from, []string{"items", "*", "key"}, func(key *yaml.Node) {
			checkText(yamlnode.TextAt(configMap, "data", key.Value), key)
		})
	})
}
