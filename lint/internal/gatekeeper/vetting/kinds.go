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

// kindList lists the kinds of a cluster and of the catalog, the built-in ones first.
type kindList []*openapi.Kind

var knownKinds = check.PerCluster(func(cluster *check.View) kindList {
	all := slices.Concat(cluster.Catalog().Kinds(), cluster.Catalog().ProjectKinds())
	isCustom := func(kind *openapi.Kind) bool { return !kind.BuiltIn() }
	builtIn := slices.DeleteFunc(slices.Clone(all), isCustom)
	return slices.Concat(builtIn, slices.DeleteFunc(all, (*openapi.Kind).BuiltIn))
})

func (all kindList) first(fits func(*openapi.Kind) bool) *openapi.Kind {
	if i := slices.IndexFunc(all, fits); i >= 0 {
		return all[i]
	}
	return nil
}

var versionSuffix = lazy.Regexp(`(^|/)v\d+((alpha|beta)\d+)?$`)

// isClosed reports whether all kinds of a group are known. That also holds for a name that no CRD can have as its
// group: one without a dot, or one that ends in a version.
func (all kindList) isClosed(group string) bool {
	isListedInFull := func(kind *openapi.Kind) bool {
		return kind.Group == group && (kind.BuiltIn() || kind.Project() != "")
	}
	isInvalidForCRD := group != "*" && !strings.Contains(group, ".") || versionSuffix().MatchString(group)
	return isInvalidForCRD || all.first(isListedInFull) != nil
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
		all := knownKinds(s.Cluster)
		report := func(at *yaml.Node, help, format string, args ...any) {
			s.Add(s.Finding(crossref.EmptySelector, at, format, args...).WithHelp(help))
		}
		groups := yamlnode.Items(yamlnode.Get(item, "apiGroups"))
		if j := slices.IndexFunc(sets[i].APIGroups, versionSuffix().MatchString); j >= 0 && !all.hasKindIn(sets[i]) {
			group := sets[i].APIGroups[j]
			help := fmt.Sprintf("write %q", versionSuffix().ReplaceAllString(group, ""))
			report(groups[j], help, "%q matches nothing, since an API group has no version", group)
			continue
		}
		for _, name := range yamlnode.Items(yamlnode.Get(item, "kinds")) {
			meant, mayExist := all.lookUp(name.Value, sets[i].APIGroups)
			hasOtherGroup := meant != nil && meant.Kind == name.Value
			hasMeant := func(set gatekeeper.KindSet) bool { return set.Has(meant.GroupKind()) }
			// A policy for several Kubernetes versions lists a kind in its old group too.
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

func (all kindList) hasKindIn(set gatekeeper.KindSet) bool {
	isIn := func(kind *openapi.Kind) bool { return set.Has(kind.GroupKind()) }
	return !all.areClosed(set.APIGroups) || all.first(isIn) != nil
}

func (all kindList) areClosed(groups []string) bool {
	return len(groups) > 0 && !slices.ContainsFunc(groups, func(group string) bool { return !all.isClosed(group) })
}

// subresourceKind matches the kinds that only requests to subresources have, such as PodExecOptions.
var subresourceKind = lazy.Regexp(`^(Eviction|Scale|TokenRequest|EphemeralContainers|[A-Z]\w+Options)$`)

// lookUp reports whether one of the groups may have a kind of that name.
// If not, meant is the kind that the author probably meant, or nil.
func (all kindList) lookUp(name string, groups []string) (meant *openapi.Kind, mayExist bool) {
	isNamed := func(kind *openapi.Kind) bool { return kind.Kind == name }
	isAlike := func(kind *openapi.Kind) bool {
		return strings.EqualFold(kind.Kind, name) || strings.EqualFold(kind.Plural, name)
	}
	listed := all.in(groups)
	if name == "*" || subresourceKind().MatchString(name) || listed.first(isNamed) != nil {
		return nil, true
	}
	if !all.areClosed(groups) {
		// Another project may have a kind that is named like the plural of a custom kind, but hardly of a built-in one.
		meant = listed.first(func(kind *openapi.Kind) bool {
			return isAlike(kind) && (kind.BuiltIn() || name == strings.ToLower(name))
		})
		return meant, meant == nil
	}
	meant = cmp.Or(all.first(isNamed), listed.first(isAlike), all.first(isAlike), listed.byTypo(name))
	// A project's next version may have more kinds.
	isCustom := func(kind *openapi.Kind) bool { return !kind.BuiltIn() }
	if meant == nil && listed.first(isCustom) != nil {
		return nil, true
	}
	return cmp.Or(meant, all.byTypo(name)), false
}

func (all kindList) in(groups []string) kindList {
	set := gatekeeper.KindSet{APIGroups: groups}
	return slices.DeleteFunc(slices.Clone(all), func(kind *openapi.Kind) bool { return !set.Has(kind.GroupKind()) })
}

// byTypo returns the kind of which a name is a typo, or nil.
func (all kindList) byTypo(name string) *openapi.Kind {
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
