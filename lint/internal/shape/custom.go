package shape

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/gatekeeper/template"
	"github.com/slipway-krm/slipway/openapi"
)

// reportCustomKind reports a custom kind that has no schema: as a typo if it is one, and otherwise as unchecked.
func reportCustomKind(s *check.Subject) {
	catalog := s.Cluster.Catalog()
	names := kindsIn(catalog, s.Group)
	inGroup := slices.DeleteFunc(catalog.ProjectKinds(), func(kind *openapi.Kind) bool { return kind.Group != s.Group })
	for _, kind := range inGroup {
		names = append(names, kind.Kind)
	}
	meant := cmp.Or(suggest.Typo(s.Kind, names), catalog.SchemaFileNear(s.GroupVersionKind))
	inCatalog := slices.IndexFunc(inGroup, func(kind *openapi.Kind) bool { return kind.Kind == meant })
	if meant == "" || inCatalog < 0 && differsInInitial(s.Kind, meant) {
		reportUnchecked(s, names)
		return
	}
	message := fmt.Sprintf("there is no kind %q in %q", s.Kind, s.APIVersion)
	if inCatalog >= 0 {
		message = withProjectVersion(message, inGroup[inCatalog])
	}
	s.MarkUnserved()
	s.Add(s.Finding(unknownKindRule, s.Get("kind"), "%s", message).WithHelp(suggest.Question(meant)))
}

// reportUnchecked reports a custom kind whose schema is missing. names lists the known kinds of its group.
func reportUnchecked(s *check.Subject, names []string) {
	const message = "no schema for %s %s, so only its metadata was checked"
	f := s.Finding(finding.Unchecked, s.Get("kind"), message, s.APIVersion, s.Kind).AboutWholeKind()
	switch question := cmp.Or(suggest.DidYouMean(s.Kind, names), suggest.Question(nearVersion(s))); {
	case question != "":
		s.Add(f.WithHelp(question))
	case s.Group == template.ConstraintGroup:
		const help = "give its ConstraintTemplate in the input or with --existing"
		s.Add(f.WithHelp(help).WithMissingInput(s.Kind, finding.GiveTemplates))
	default:
		const help = "give its CRD in the input or with --schemas"
		s.Add(f.WithHelp(help).WithMissingInput(s.GroupKind().String(), finding.GiveSchemas))
	}
}

// nearVersion returns an apiVersion under which the kind is known, if that is a typo away or in a sibling
// group, as source.toolkit.fluxcd.io is to helm.toolkit.fluxcd.io.
func nearVersion(s *check.Subject) string {
	known := customVersions(s.Cluster.Catalog(), s.Kind)
	if near := suggest.Nearest(s.APIVersion, known); near != "" {
		return near
	}
	_, parent, _ := strings.Cut(s.Group, ".")
	if !strings.Contains(parent, ".") || strings.HasSuffix(parent, "k8s.io") {
		return "" // unrelated projects share k8s.io and x-k8s.io
	}
	for _, apiVersion := range known {
		if strings.Contains(apiVersion, "."+parent+"/") {
			return apiVersion
		}
	}
	return ""
}

// differsInInitial reports whether a capital letter is added or replaced, as in XDatabase or VLRule beside
// Database or VMRule. Such kinds come in families, of which the user may have given only some.
func differsInInitial(written, meant string) bool {
	for i := range min(len(written), len(meant)) {
		if !strings.EqualFold(written[i:i+1], meant[i:i+1]) {
			return unicode.IsUpper(rune(written[i])) && (i == 0 || len(written) >= len(meant))
		}
	}
	return false
}

// reportProjectVersion warns of a version that the catalog lacks. Projects add and drop
// versions that differ in one character, so it is never taken for a typo.
func reportProjectVersion(s *check.Subject, versions []*openapi.Kind) {
	var names []string
	for _, version := range versions {
		names = append(names, version.Version)
	}
	const message = "%s has no version %q of %s, so only its metadata was checked"
	f := s.Finding(newerFieldRule, s.Get("apiVersion"), message, versions[0].Project(), s.Version, s.Kind)
	s.Add(f.WithHelp(fmt.Sprintf("it has %s; %s", strings.Join(names, " and "), otherVersionHelp)).AboutWholeKind())
}
