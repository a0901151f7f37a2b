package vetting

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/crossref"
	"github.com/slipway-krm/slipway/lint/internal/gatekeeper"
	"github.com/slipway-krm/slipway/openapi"
)

// known has the kinds of a cluster and of the catalog, the built-in ones first.
type known []*openapi.Kind

var knownIn = check.PerCluster(func(cluster *check.View) known {
	all := slices.Concat(cluster.Catalog().Kinds(), cluster.Catalog().ProjectKinds())
	isCustom := func(kind *openapi.Kind) bool { return !kind.BuiltIn() }
	builtIn := slices.DeleteFunc(slices.Clone(all), isCustom)
	return slices.Concat(builtIn, slices.DeleteFunc(all, (*openapi.Kind).BuiltIn))
})

func (all known) first(fits func(*openapi.Kind) bool) *openapi.Kind {
	if i := slices.IndexFunc(all, fits); i >= 0 {
		return all[i]
	}
	return nil
}

var version = lazy.Regexp(`(^|/)v\d+((alpha|beta)\d+)?$`)

// isClosed reports whether all kinds of a group are known. A CRD's group has a dot and no version.
func (all known) isClosed(group string) bool {
	isListedInFull := func(kind *openapi.Kind) bool {
		return kind.Group == group && (kind.BuiltIn() || kind.Project() != "")
	}
	isNoCRDs := group != "*" && !strings.Contains(group, ".") || version().MatchString(group)
	return isNoCRDs || all.first(isListedInFull) != nil
}

// vetKinds reports the entries of match.kinds that no object can have. A kind that is merely unknown may have a CRD.
func vetKinds(s *check.Subject) {
	items := yamlnode.Items(s.Get("spec", "match", "kinds"))
	sets := make([]gatekeeper.KindSet, len(items))
	for i, item := range items {
		if len(yamlnode.Decode(item, &sets[i])) > 0 || s.CountOpaque(item) > 0 {
			return
		}
	}
	for i, item := range items {
		all := knownIn(s.Cluster)
		report := func(at *yaml.Node, help, format string, args ...any) {
			s.Add(s.Finding(crossref.EmptySelector, at, format, args...).WithHelp(help))
		}
		groups := yamlnode.Items(yamlnode.Get(item, "apiGroups"))
		if j := slices.IndexFunc(sets[i].APIGroups, version().MatchString); j >= 0 && !all.hasKindIn(sets[i]) {
			group := sets[i].APIGroups[j]
			help := fmt.Sprintf("write %q", version().ReplaceAllString(group, ""))
			report(groups[j], help, "%q matches nothing, since an API group has no version", group)
			continue
		}
		for _, name := range yamlnode.Items(yamlnode.Get(item, "kinds")) {
			meant, mayExist := all.lookUp(name.Value, sets[i].APIGroups)
			hasOtherGroup := meant != nil && meant.Kind == name.Value
			hasMeant := func(set gatekeeper.KindSet) bool { return set.Has(meant.GroupKind()) }
			// A policy for several releases lists a kind in its old group too.
			if mayExist || hasOtherGroup && slices.ContainsFunc(sets, hasMeant) {
				continue
			}
			at := name
			if hasOtherGroup && len(groups) == 1 && len(sets[i].Kinds) == 1 {
				at = groups[0]
			}
			const message = "this matches nothing, since there is no kind %q%s"
			report(at, helpFor(meant, name.Value, sets[i]), message, name.Value, inGroups(sets[i].APIGroups))
		}
	}
}

func (all known) hasKindIn(set gatekeeper.KindSet) bool {
	isIn := func(kind *openapi.Kind) bool { return set.Has(kind.GroupKind()) }
	return !all.areClosed(set.APIGroups) || all.first(isIn) != nil
}

func (all known) areClosed(groups []string) bool {
	return len(groups) > 0 && !slices.ContainsFunc(groups, func(group string) bool { return !all.isClosed(group) })
}

// ofSubresource finds the kinds that only requests have, such as that of pods/exec.
var ofSubresource = lazy.Regexp(`^(Eviction|Scale|TokenRequest|EphemeralContainers|[A-Z]\w+Options)$`)

// lookUp reports whether one of the groups may have a kind of that name. If not, meant may be the kind that is meant.
func (all known) lookUp(name string, groups []string) (meant *openapi.Kind, mayExist bool) {
	isNamed := func(kind *openapi.Kind) bool { return kind.Kind == name }
	isAlike := func(kind *openapi.Kind) bool {
		return strings.EqualFold(kind.Kind, name) || strings.EqualFold(kind.Plural, name)
	}
	listed := all.in(groups)
	if name == "*" || ofSubresource().MatchString(name) || listed.first(isNamed) != nil {
		return nil, true
	}
	if !all.areClosed(groups) {
		// Another project may have a kind whose name is the plural of a known one, but hardly one of Kubernetes'.
		meant = listed.first(func(kind *openapi.Kind) bool {
			return isAlike(kind) && (kind.BuiltIn() || name == strings.ToLower(name))
		})
		return meant, meant == nil
	}
	meant = cmp.Or(all.first(isNamed), listed.first(isAlike), all.first(isAlike), listed.misspelt(name))
	// A project's next release may have more kinds.
	isCustom := func(kind *openapi.Kind) bool { return !kind.BuiltIn() }
	if meant == nil && listed.first(isCustom) != nil {
		return nil, true
	}
	return cmp.Or(meant, all.misspelt(name)), false
}

func (all known) in(groups []string) known {
	set := gatekeeper.KindSet{APIGroups: groups}
	return slices.DeleteFunc(slices.Clone(all), func(kind *openapi.Kind) bool { return !set.Has(kind.GroupKind()) })
}

// misspelt gives the kind of which a name is a typo, or nil.
func (all known) misspelt(name string) *openapi.Kind {
	var names []string
	for _, kind := range all {
		names = append(names, kind.Kind)
	}
	meant := suggest.Typo(name, names)
	return all.first(func(kind *openapi.Kind) bool { return kind.Kind == meant })
}

func helpFor(meant *openapi.Kind, name string, set gatekeeper.KindSet) string {
	switch {
	case meant == nil:
		return "name the kind as its manifests do, with the group of their apiVersion"
	case meant.Kind == name:
		return fmt.Sprintf("%s is in the API group %q", name, meant.Group)
	case gatekeeper.KindSet{APIGroups: set.APIGroups}.Has(schema.GroupKind{Group: meant.Group}):
		return suggest.Question(meant.Kind)
	}
	return fmt.Sprintf("did you mean %q in the API group %q?", meant.Kind, meant.Group)
}

func inGroups(groups []string) string {
	if len(groups) == 0 || slices.Contains(groups, "*") {
		return ""
	}
	var quoted []string
	for _, group := range groups {
		quoted = append(quoted, strconv.Quote(group))
	}
	return " in the API group " + strings.Join(quoted, " or ")
}
