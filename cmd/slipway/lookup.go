package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/openapi"
)

// writeTable writes rows in aligned columns.
func writeTable(c *cli.Context, rows [][]string) error {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = printable(row[i])
		}
		_, _ = fmt.Fprintln(columns, strings.Join(row, "\t")) // a Builder cannot fail
	}
	_ = columns.Flush()
	for line := range strings.Lines(aligned.String()) {
		if _, err := fmt.Fprintln(c.App.Writer, strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}

// catalogFor returns the catalog of kinds that the command's settings select.
func catalogFor(c *cli.Context) (*openapi.Catalog, error) {
	config, err := configure(c)
	if err != nil {
		return nil, err
	}
	linter, err := lint.New(lint.Config{
		KubernetesVersion: config.Lint.KubernetesVersion,
		Schemas:           config.Lint.Schemas,
		Existing:          config.Lint.Existing,
		Readable:          config.Lint.Readable,
		NoCatalog:         config.Lint.NoCatalog,
	})
	if err != nil {
		return nil, err
	}
	return linter.Catalog(), nil
}

var scopeNames = map[openapi.Scope]string{
	openapi.Namespaced:    "Namespaced",
	openapi.ClusterScoped: "Cluster",
	openapi.UnknownScope:  "unknown",
}

func apiResources(c *cli.Context) error {
	if c.Args().Present() {
		return errors.New("api-resources takes no argument; give CRDs with --schemas")
	}
	catalog, err := catalogFor(c)
	if err != nil {
		return err
	}
	rows := [][]string{{"NAME", "SHORTNAMES", "APIVERSION", "SCOPE", "KIND", "CATEGORIES"}}
	for _, k := range slices.Concat(catalog.Kinds(), catalog.ProjectKinds()) {
		rows = append(rows, []string{
			k.Plural,
			strings.Join(k.ShortNames, ","),
			k.GroupVersion().String(),
			scopeNames[k.Scope],
			k.Kind,
			strings.Join(k.Categories, ","),
		})
	}
	return writeTable(c, rows)
}

func explain(c *cli.Context) error {
	if c.NArg() != 1 {
		return errors.New("name one kind or field, as in: slipway explain deploy.spec.replicas")
	}
	catalog, err := catalogFor(c)
	if err != nil {
		return err
	}
	kind, path, err := splitKind(catalog, c.Args().First())
	if err != nil {
		return err
	}
	schema := kind.Schema()
	var facts []openapi.Fact
	for i, name := range path {
		parent := withFields(schema)
		schema, _ = parent.Field(name)
		if !slices.Contains(parent.Fields(), name) {
			parentName := strings.Join(append([]string{kind.Kind}, path[:i]...), ".")
			return fmt.Errorf("%s has no field %q%s", parentName, name, suggest.Hint(name, parent.Fields()))
		}
		facts = parent.Explain(name)
	}
	rows := [][]string{
		{"KIND:", kind.Kind},
		{"VERSION:", kind.GroupVersion().String()},
		{"SCOPE:", scopeNames[kind.Scope]},
	}
	if project := kind.Project(); project != "" {
		rows = append(rows, []string{"FROM:", project})
	}
	if len(path) > 0 {
		rows = append(rows, []string{"FIELD:", strings.Join(path, ".")})
	}
	for _, fact := range facts {
		rows = append(rows, []string{strings.ToUpper(fact.Name) + ":", fact.Text})
	}
	return writeTable(c, append(rows, fieldRows(withFields(schema))...))
}

// splitKind splits a name such as deploy.spec.replicas into a kind and the path of a field.
// It takes the longest prefix that names a kind, since groups have dots too.
func splitKind(catalog *openapi.Catalog, name string) (_ *openapi.Kind, path []string, err error) {
	words := strings.Split(strings.ReplaceAll(name, "[]", ""), ".")
	for n := len(words); n > 0; n-- {
		var kinds []*openapi.Kind
		kinds, err = catalog.Resolve(strings.Join(words[:n], "."))
		switch {
		case len(kinds) == 1:
			return kinds[0], words[n:], nil
		case err == nil:
			return nil, nil, fmt.Errorf("%q is a category; name one kind", words[0])
		case !errors.Is(err, openapi.ErrUnknownKind):
			return nil, nil, err
		}
	}
	return nil, nil, err
}

// withFields returns the schema of a list's items or a map's values, or else the schema itself.
func withFields(schema openapi.Schema) openapi.Schema {
	if len(schema.Fields()) == 0 && schema.Element().Type() != "" {
		return withFields(schema.Element())
	}
	return schema
}

func fieldRows(schema openapi.Schema) (rows [][]string) {
	for _, name := range schema.Fields() {
		field, _ := schema.Field(name)
		var notes []string
		if schema.Requires(name) {
			notes = append(notes, "required")
		}
		if keys := field.MergeKeys(); len(keys) > 0 {
			notes = append(notes, "merge key: "+strings.Join(keys, ", "))
		}
		rows = append(rows, []string{"  " + name, field.TypeName(), strings.Join(notes, "; ")})
	}
	if rows == nil {
		return nil
	}
	return append([][]string{{}, {"FIELDS:"}}, rows...)
}

func rules(c *cli.Context) error {
	found, err := lint.FindRules(cmp.Or(c.Args().First(), "*"))
	if err != nil {
		return err
	}
	if rule := found[0]; len(found) == 1 {
		return writeTable(c, [][]string{
			{"RULE:", rule.Name},
			{"DEFAULT:", string(rule.Severity)},
			{"REASON:", rule.Reason},
			{"REMEDY:", rule.Remedy},
		})
	}
	rows := [][]string{{"RULE", "DEFAULT", "REASON"}}
	for _, rule := range found {
		rows = append(rows, []string{rule.Name, string(rule.Severity), rule.Reason})
	}
	return writeTable(c, rows)
}
