package operator

import (
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/openapi"
	"github.com/slipway-krm/slipway/schemas"
)

// An example tries only one of a rule's paths, and a misspelt one would never match.
func TestRulesNameOnlyKindsAndFieldsOfTheCatalog(t *testing.T) {
	catalog, err := openapi.NewCatalog("")
	if err != nil {
		t.Fatal(err)
	}
	catalog.UseProjects()
	kindsByFile := map[string][]*openapi.Kind{}
	for _, kind := range catalog.ProjectKinds() {
		if text := schemas.OperatorRules(kind.Group); text != nil {
			kindsByFile[string(text)] = append(kindsByFile[string(text)], catalog.ProjectVersions(kind.GroupKind())...)
		}
	}
	for text, kinds := range kindsByFile {
		for _, r := range parseFile(text).Rules {
			if r.Help == "" || !slices.Contains([]refuser{byCRD, byWebhook, byController}, r.By) {
				t.Errorf("%q lacks its help, or who refuses", r.Message)
			}
			for _, steps := range pathsOf(r) {
				hasPath := func(kind *openapi.Kind) bool {
					return kind.Kind == steps[0] && declares(kind.Schema(), steps[1:])
				}
				if !slices.ContainsFunc(kinds, hasPath) {
					t.Errorf("%q: the catalog has no %s", r.Message, strings.Join(steps, "."))
				}
			}
		}
	}
}

// pathsOf spells out each path that a rule reads outside its expression.
func pathsOf(r *rule) (all [][]string) {
	for _, in := range r.In {
		for _, field := range slices.Concat([]string{r.At}, r.With, r.Without, r.Repeats) {
			all = append(all, spelledOut(parsePath(in+"."+field))...)
		}
	}
	return all
}

func spelledOut(steps path) (all [][]string) {
	if len(steps) == 0 {
		return [][]string{nil}
	}
	for _, rest := range spelledOut(steps[1:]) {
		for _, first := range steps[0] {
			all = append(all, append([]string{first}, rest...))
		}
	}
	return all
}

func declares(schema openapi.Schema, steps []string) bool {
	switch {
	case len(steps) == 0 || steps[0] == everyText:
		return true
	case steps[0] == everyChild && schema.Type() == "array":
		return declares(schema.Element(), steps[1:])
	case steps[0] == everyChild:
		return slices.ContainsFunc(schema.Fields(), func(key string) bool {
			return declares(schema, append([]string{key}, steps[1:]...))
		})
	}
	field, isKnown := schema.Field(steps[0])
	return isKnown && declares(field, steps[1:])
}
