package shape

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/apidata"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/openapi"
	"github.com/slipway-krm/slipway/schemas"
)

// reportUnknownKind reports a kind without a schema: as an error if no server can have it, and otherwise as unchecked.
func reportUnknownKind(s *check.Subject) {
	catalog := s.Cluster.Catalog()
	refuse := func(key, help, format string, args ...any) {
		s.MarkUnserved()
		s.Add(s.Finding(unknownKindRule, s.Get(key), format, args...).WithHelp(help))
	}
	if s.IsOpaque(s.Kind) || s.IsOpaque(s.APIVersion) {
		s.MarkUnserved()
		const message = "the object's kind is encrypted or a placeholder, so nothing was checked"
		s.Report(finding.Unchecked, s.Get("kind"), message)
		return
	}
	version := catalog.KubernetesVersion()
	written := s.APIVersion + " " + s.Kind
	record := recordOf(s.APIVersion, s.Kind)
	projectVersions := catalog.ProjectVersions(s.GroupKind())
	switch {
	case record != nil && record.First > int(version):
		const message = "%s exists since Kubernetes 1.%d, and this is %s"
		refuse("apiVersion", replacement(catalog, record), message, written, record.First, version)
	case record != nil:
		s.MarkUnserved()
		const message = "%s was removed in Kubernetes 1.%d"
		f := s.Finding(unknownKindRule, s.Get("apiVersion"), message, written, record.Removed)
		s.Add(f.WithHelp(replacement(catalog, record)).WithFix(migrationFix(s)))
	case catalog.Defines(s.GroupKind()):
		help := servedVersions(catalog.Versions(s.GroupKind()))
		refuse("apiVersion", help, "%s is not served in version %q", s.Kind, s.Version)
	case len(projectVersions) > 0 && len(validation.IsDNS1035Label(s.Version)) == 0:
		reportProjectVersion(s, projectVersions)
	case len(projectVersions) > 0:
		refuse("apiVersion", servedVersions(projectVersions), "no CRD can have a version named %q", s.Version)
	case !mayBeCustom(catalog, s):
		key, help := nearestKind(catalog, s)
		refuse(key, help, "Kubernetes %s has no kind %q in %q", version, s.Kind, s.APIVersion)
	default:
		reportCustomKind(s)
	}
}

// mayBeCustom reports whether a CRD can have the subject's apiVersion, and its group is no typo of a built-in one.
func mayBeCustom(catalog *openapi.Catalog, s *check.Subject) bool {
	isWellFormed := strings.Contains(s.Group, ".") && !strings.Contains(s.Version, "/")
	return isWellFormed && !isBuiltInGroup(s.Group) && misspeltGroup(catalog, s) == nil
}

// recordOf returns the history of a built-in kind across all versions of Kubernetes, or nil.
func recordOf(apiVersion, kind string) *apidata.Resource {
	for _, r := range schemas.Resources() {
		if r.Kind == kind && strings.TrimPrefix(r.Group+"/"+r.Version, "/") == apiVersion {
			return r
		}
	}
	return nil
}

func isBuiltInGroup(group string) bool {
	return slices.ContainsFunc(schemas.Resources(), func(r *apidata.Resource) bool { return r.Group == group })
}

// replacement returns help for a kind that is not served, by following upstream's advice to a version that is.
func replacement(catalog *openapi.Catalog, record *apidata.Resource) string {
	for next := record; next != nil && next.Replacement != ""; {
		apiVersion, kind, _ := strings.Cut(next.Replacement, " ")
		next = recordOf(apiVersion, kind)
		if next != nil && next.ServedBy(int(catalog.KubernetesVersion())) {
			return "use " + apiVersion + " " + kind
		}
	}
	if served := builtInNamed(catalog, record.Kind); served != nil {
		return "use " + served.GroupVersion().String() + " " + served.Kind
	}
	if record.Kind == "PodSecurityPolicy" {
		return "use Pod Security admission: label the namespace with pod-security.kubernetes.io/enforce"
	}
	return "the release has nothing in its place"
}

// builtInNamed finds a built-in kind by its name, its plural or a short name, in any case.
func builtInNamed(catalog *openapi.Catalog, name string) *openapi.Kind {
	for _, kind := range catalog.Kinds() {
		if !kind.BuiltIn() {
			continue
		}
		isNamed := strings.EqualFold(kind.Kind, name) || strings.EqualFold(kind.Plural, name)
		if isNamed || slices.Contains(kind.ShortNames, strings.ToLower(name)) {
			return kind
		}
	}
	return nil
}

func servedVersions(versions []*openapi.Kind) string {
	if len(versions) == 0 {
		return "its CRD serves no version"
	}
	var names []string
	for _, version := range versions {
		names = append(names, version.GroupVersion().String())
	}
	return "use " + strings.Join(names, " or ")
}

// misspeltGroup finds a built-in kind of the same name whose group is a near miss of the subject's.
// Other projects' groups that have the same kinds, such as apps.kruise.io, differ by more than that.
func misspeltGroup(catalog *openapi.Catalog, s *check.Subject) *openapi.Kind {
	for _, r := range schemas.Resources() {
		if r.Kind != s.Kind || r.Group == "" && s.Group != "core.k8s.io" || strings.HasSuffix(s.Group, ".x-k8s.io") {
			continue
		}
		written := strings.ToLower(s.Group)
		stem := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(written, ".io"), ".k8s"), ".kubernetes")
		isShortened := stem == "core" || strings.HasPrefix(r.Group+".", stem+".")
		if isShortened || levenshtein.ComputeDistance(written, r.Group) <= 2 {
			return builtInNamed(catalog, s.Kind)
		}
	}
	return nil
}

// kindsIn lists the names of the kinds in a group. The group * means all built-in kinds.
func kindsIn(catalog *openapi.Catalog, group string) (names []string) {
	for _, kind := range catalog.Kinds() {
		if kind.Group == group || group == "*" && kind.BuiltIn() {
			names = append(names, kind.Kind)
		}
	}
	return names
}

// nearestKind says whether apiVersion or kind is the wrong key, and what it should be.
func nearestKind(catalog *openapi.Catalog, s *check.Subject) (key, help string) {
	meant := builtInNamed(catalog, s.Kind)
	if meant == nil {
		inGroup := suggest.Nearest(s.Kind, kindsIn(catalog, s.Group))
		inAnyGroup := suggest.Nearest(s.Kind, kindsIn(catalog, "*"))
		meant = builtInNamed(catalog, cmp.Or(inGroup, inAnyGroup))
	}
	switch custom := customVersions(catalog, s.Kind); {
	case len(custom) > 0 && (meant == nil || meant.Kind != s.Kind):
		return "apiVersion", suggest.Question(custom[0])
	case meant == nil && isBuiltInGroup(s.Group):
		return "kind", "slipway api-resources lists the known kinds"
	case meant == nil:
		return "apiVersion", "a custom resource's apiVersion is GROUP/VERSION, with a dot in the group"
	case meant.Kind == s.Kind:
		return "apiVersion", suggest.Question(meant.GroupVersion().String())
	case meant.Group == s.Group:
		return "kind", suggest.Question(meant.Kind)
	}
	return "kind", fmt.Sprintf("did you mean %q in %q?", meant.Kind, meant.GroupVersion())
}

// customVersions lists the preferred apiVersion of each custom kind of that name.
func customVersions(catalog *openapi.Catalog, name string) (apiVersions []string) {
	for _, kind := range slices.Concat(catalog.Kinds(), catalog.ProjectKinds()) {
		if kind.Kind == name && !kind.BuiltIn() {
			apiVersions = append(apiVersions, kind.GroupVersion().String())
		}
	}
	return apiVersions
}
