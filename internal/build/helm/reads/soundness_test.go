package reads

import (
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"path"
	"slices"
	"strconv"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

var generated = flag.Uint64("charts", 150, "the number of charts that the property test generates")

// TestUnreadValuesHaveNoEffect changes all the values that are not read, and then drops those that do not even count.
func TestUnreadValuesHaveNoEffect(t *testing.T) {
	slog.SetLogLoggerLevel(slog.LevelError) // Helm warns of a table that it cannot import
	var rendered, withUnread uint64
	for seed := range *generated {
		g := newGenerator(seed)
		files := g.chart()
		given := g.values(3)
		given["global"] = g.values(1)
		given["post"] = g.values(2)
		defaults := g.values(2)
		defaults["a"] = g.values(1)
		loaded := files.load(t)
		mail := loaded.Dependencies[1]
		mail.Helm.Values = defaults
		want, err := render(t, loaded, given)
		if err != nil {
			continue
		}
		rendered++
		a, _ := Analyze(t.Context(), loaded, nil)
		if texts := TextsOf(given); slices.ContainsFunc(texts, a.MayExecute) {
			a, _ = Analyze(t.Context(), loaded, texts)
		}
		for _, drops := range []bool{false, true} {
			c := changer{values: a.Values, drops: drops}
			mail.Helm.Values = c.change([]string{"post"}, defaults).(map[string]any)
			got, err := render(t, loaded, c.change(nil, given).(map[string]any))
			mail.Helm.Values = defaults
			if got != want && isStable(t, loaded, given, want) {
				t.Fatalf("seed %d, %+v:\n%s\nreads %s\ngot %s %v\nwant %s",
					seed, c, files, outline(a.Values), got, err, want)
			}
			if drops && c.changed > 0 {
				withUnread++
			}
		}
	}
	t.Logf("%d charts render, and %d of those have unread values", rendered, withUnread)
	if withUnread < *generated/2 {
		t.Error("too few charts put the analysis to the test")
	}
}

// isStable is false for a chart that merges into one mapping by two keys, since those are taken in no fixed order.
func isStable(t *testing.T, root *Chart, given map[string]any, output string) bool {
	for range 200 {
		if again, _ := render(t, root, given); again != output {
			return false
		}
	}
	return true
}

type changer struct {
	values  *Value
	drops   bool
	changed int
}

// change returns a changed copy of its input.
func (c *changer) change(at []string, value any) any {
	switch value := value.(type) {
	case []any:
		items := slices.Clone(value)
		for i, item := range items {
			items[i] = c.change(append(slices.Clip(at), strconv.Itoa(i)), item)
		}
		return items
	case map[string]any:
		entries := map[string]any{}
		for key, inner := range value {
			below := append(slices.Clip(at), key)
			switch reach := c.values.Reach(below); {
			case reach == Read:
				entries[key] = c.change(below, inner)
				continue
			case reach == Present || !c.drops:
				entries[key] = changed(inner)
			}
			c.changed++
		}
		return entries
	}
	return value
}

func changed(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case map[string]any:
		return map[string]any{"s": "changed"}
	case []any:
		return []any{}
	}
	return "changed"
}

// render has Helm put the values together, and executes the templates within their limits, since they may make cycles.
func render(t testing.TB, root *Chart, given map[string]any) (string, error) {
	members := map[*common.File]*Chart{}
	var assemble func(c *Chart) *chart.Chart
	assemble = func(c *Chart) *chart.Chart {
		assembled := c.Copy()
		members[assembled.Raw[0]] = c
		for _, dependency := range c.Dependencies {
			if dependency.Chart != nil {
				assembled.AddDependency(assemble(dependency))
			}
		}
		return assembled
	}
	assembled := assemble(root)
	if err := chartutil.ProcessDependencies(assembled, given); err != nil {
		return "", err
	}
	options := common.ReleaseOptions{Name: "till"}
	values, err := util.ToRenderValuesWithSchemaValidation(assembled, given, options, common.DefaultCapabilities, true)
	if err != nil {
		return "", err
	}
	rootContext, err := templates.Scope(assembled, values)
	if err != nil {
		return "", err
	}
	var entries []templates.Entry
	var add func(c *chart.Chart, scope map[string]any)
	add = func(c *chart.Chart, scope map[string]any) {
		base := c.ChartFullPath()
		for name, file := range members[c.Raw[0]].Templates {
			entries = append(entries, templates.Entry{File: file, Name: path.Join(base, name), Scope: scope})
		}
		for _, subchart := range c.Dependencies() {
			add(subchart, scope["Subcharts"].(map[string]any)[subchart.Name()].(map[string]any))
		}
	}
	add(assembled, rootContext)
	result, failure := templates.Run(t.Context(), entries, templates.Options{})
	if failure != nil {
		return "", failure
	}
	text := ""
	for _, name := range slices.Sorted(maps.Keys(result.Outputs)) {
		text += fmt.Sprintln(name, result.Outputs[name].Text)
	}
	return text, nil
}
