package classic

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/pattern"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

var versionPart = lazy.Regexp(`^(v\d((alpha|beta)\d)?|\*)$`)

// kindSelector is [[group/]version/]Kind[/subresource]. Each part may hold wildcards.
type kindSelector struct {
	text                              string
	group, version, kind, subresource string
}

func parseKind(text string) kindSelector {
	parts := strings.Split(text, "/")
	last := len(parts) - 1
	// A subresource may also follow a dot.
	parts = append(parts[:last], strings.Split(parts[last], ".")...)
	isOfAnyKind := len(parts) == 2 && parts[0] == "*" && parts[1] == strings.ToLower(parts[1])
	switch {
	case len(parts) > 4:
		return kindSelector{text: text}
	case len(parts) == 1 || isOfAnyKind:
		parts = slices.Insert(parts, 0, "*", "*")
	case len(parts) < 4 && versionPart().MatchString(parts[0]):
		parts = slices.Insert(parts, 0, "*")
	case len(parts) == 2:
		parts = slices.Insert(parts, 0, "*", "*")
	}
	parts = append(parts, "")
	return kindSelector{text: text, group: parts[0], version: parts[1], kind: parts[2], subresource: parts[3]}
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *kindSelector) UnmarshalText(text []byte) error {
	*s = parseKind(string(text))
	return nil
}

// MatchesKind reports whether a kind fits a selector such as Pod, apps/v1/* or */*.
func MatchesKind(selector string, kind schema.GroupVersionKind) bool {
	return kinds{parseKind(selector)}.selects(kind) == policy.Yes
}

type kinds []kindSelector

// selects decides whether a selector matches a kind. A manifest is never sent to a subresource.
func (k kinds) selects(kind schema.GroupVersionKind) policy.Answer {
	return policy.AnyOf(k, func(s kindSelector) policy.Answer {
		if isUnfilled(s.text) {
			return policy.Maybe(policy.ErrUnfilled)
		}
		return policy.Known(pattern.Wildcard(s.kind, kind.Kind) &&
			pattern.Wildcard(s.group, kind.Group) &&
			pattern.Wildcard(s.version, kind.Version) &&
			pattern.Wildcard(s.subresource, ""))
	})
}

func (k kinds) namesPod() bool {
	return slices.ContainsFunc(k, func(s kindSelector) bool { return s.kind == "Pod" })
}
