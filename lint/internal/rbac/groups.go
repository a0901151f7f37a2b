package rbac

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

// formerGroups are removed API groups without a dot. Roles that also serve old clusters still name them.
var formerGroups = []string{"extensions"}

// checkGroups reports the API groups of a rule that no cluster can have.
func checkGroups(s *check.Subject, rule *yaml.Node) {
	yamlnode.Select(rule, []string{"apiGroups", "*"}, func(n *yaml.Node) {
		group := yamlnode.Text(n)
		if group == "" || group == "*" || placeholder.In(group, placeholder.Any) || mayBeCustom(group) {
			return
		}
		known := knownGroups(s.Cluster)
		if slices.Contains(known, group) {
			return
		}
		meant, isClear := meantGroup(group, known)
		if isClear && slices.Contains(textsAt(rule, "apiGroups"), meant) {
			return // the rule grants what it means to
		}
		help := "a group is a domain name in lower case, without a version; * stands only for a whole one"
		if isClear {
			help = cmp.Or(suggest.Question(meant), `the core group is written ""`)
		}
		f := s.Finding(unknownResource, n, "no API group can have the name %q, so it grants nothing", group)
		s.Add(f.WithHelp(help))
	})
}

// mayBeCustom reports whether a CRD can have the group.
func mayBeCustom(group string) bool {
	return strings.Contains(group, ".") && len(validation.IsDNS1123Subdomain(group)) == 0
}

var knownGroups = check.PerCluster(func(v *check.View) []string {
	groups := slices.Clone(formerGroups)
	for _, kind := range kindsOf(v) {
		groups = append(groups, kind.Group)
	}
	slices.Sort(groups)
	return slices.Compact(groups)
})

// meantGroup corrects the spelling of a group. isClear distinguishes the core group, which is "", from no answer.
func meantGroup(group string, known []string) (meant string, isClear bool) {
	group, _, _ = strings.Cut(strings.ToLower(strings.Trim(group, " \t\u00a0.,'\"")), "/")
	switch {
	case group == "" || group == "core" || group == "v1":
		return "", true
	case mayBeCustom(group) || slices.Contains(known, group):
		return group, true
	}
	if i := slices.IndexFunc(known, func(other string) bool { return strings.HasPrefix(other, group+".") }); i >= 0 {
		return known[i], true
	}
	meant = suggest.Nearest(group, known)
	return meant, meant != ""
}
