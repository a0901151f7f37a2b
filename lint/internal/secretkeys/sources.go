package secretkeys

import (
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Lookup finds an object in the namespace of the object that is being read. It returns nil if there is none.
type Lookup func(kind schema.GroupKind, name string) *yaml.Node

// Fetched returns the keys that an ExternalSecret's spec fetches from its stores and generators.
func Fetched(spec *yaml.Node, lookup Lookup) (keys Set) {
	for _, item := range yamlnode.Items(yamlnode.Get(spec, "data")) {
		keys = append(keys, setOf(yamlnode.TextAt(item, "secretKey"))...)
	}
	for _, source := range yamlnode.Items(yamlnode.Get(spec, "dataFrom")) {
		given := generated(yamlnode.Get(source, "sourceRef", "generatorRef"), lookup)
		for _, step := range yamlnode.Items(yamlnode.Get(source, "rewrite")) {
			if template := yamlnode.Get(step, "transform", "template"); template != nil {
				given = transformed(template.Value)
			} else {
				given = rewritten(given, yamlnode.Get(step, "regexp"))
			}
		}
		keys = append(keys, given...)
	}
	return keys
}

// generators lists the keys of each kind of generator that always produces the same ones.
var generators = map[string]Set{
	"ACRAccessToken":        {"username", "password"},
	"CloudsmithAccessToken": {"auth", "expiry"},
	"ECRAuthorizationToken": {"username", "password", "proxy_endpoint", "expires_at"},
	"GCRAccessToken":        {"username", "password", "expiry"},
	"GithubAccessToken":     {"token"},
	"Grafana":               {"login", "token"},
	"MFA":                   {"token", "timeLeft"},
	"QuayAccessToken":       {"registry", "auth", "expiry"},
	"SSHKey":                {"privateKey", "publicKey"},
	"STSSessionToken":       {"access_key_id", "secret_access_key", "session_token", "expiration"},
	"UUID":                  {"uuid"},
}

// generated returns the keys that a generator produces. The reference is nil for a store, which may have any key.
func generated(reference *yaml.Node, lookup Lookup) Set {
	kind := yamlnode.TextAt(reference, "kind")
	if keys, isFixed := generators[kind]; isFixed {
		return keys
	}
	if kind != "Password" {
		return Set{unknown}
	}
	const group = "generators." + externalSecrets
	password := lookup(schema.GroupKind{Group: group, Kind: kind}, yamlnode.TextAt(reference, "name"))
	if password == nil {
		return Set{unknown}
	}
	if chosen := yamlnode.Texts(yamlnode.Get(password, "spec", "secretKeys")); len(chosen) > 0 {
		return setOf(chosen...)
	}
	return Set{"password"}
}

var (
	// treatsAllAlike matches the expressions that take the whole of any key, or only its start or its end.
	treatsAllAlike = lazy.Regexp(`^\^?(\.[*+]|\((\?P?<\w+>)?\.[*+]\))\$?$|^[$^]$`)
	actions        = lazy.Regexp(`(?s)\{\{.*\}\}`)
	keyForm        = lazy.Regexp(`^[\w.*-]*$`)
)

// transformed returns the key that a template produces. Only the text before and after all its actions is known.
func transformed(template string) Set {
	key := actions().ReplaceAllString(template, unknown)
	if !keyForm().MatchString(key) {
		return Set{unknown}
	}
	return Set{key}
}

// rewritten applies a regexp rewrite to keys. The step is nil for a merge, which may produce any key.
func rewritten(keys Set, step *yaml.Node) (result Set) {
	source := yamlnode.TextAt(step, "source")
	expression, err := regexp.Compile(source)
	isUnknown := slices.ContainsFunc(keys, IsPattern) && !treatsAllAlike().MatchString(source)
	if step == nil || err != nil || isUnknown || setOf(source).IsOpen() {
		return Set{unknown}
	}
	target := yamlnode.TextAt(step, "target")
	if hasVariable(target, expression) {
		return Set{unknown}
	}
	for _, key := range keys {
		key = expression.ReplaceAllString(key, target)
		if !keyForm().MatchString(key) {
			key = unknown
		}
		result = append(result, key)
	}
	return result
}

var braced = lazy.Regexp(`\$\{(\D[^}]*)\}`)

// hasVariable reports whether a replacement has a ${NAME} that is no group of its expression.
func hasVariable(target string, expression *regexp.Regexp) bool {
	return slices.ContainsFunc(braced().FindAllStringSubmatch(target, -1), func(match []string) bool {
		return expression.SubexpIndex(match[1]) < 0
	})
}
