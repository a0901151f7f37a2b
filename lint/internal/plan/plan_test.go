package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/kindset"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/memo"
	"github.com/slipway-krm/slipway/lint/internal/plan"
	"github.com/slipway-krm/slipway/openapi"
)

// newUnit has one file with the documents.
func newUnit(name string, documents ...string) *unit.Unit {
	source := yamltext.NewText(name+"/all.yaml", []byte(strings.Join(documents, "\n---\n")))
	return &unit.Unit{Placement: unit.Placement{Name: name}, Built: unit.Built{Sources: []*yamltext.Source{source}}}
}

func with(u *unit.Unit, change func(*unit.Unit)) *unit.Unit {
	change(u)
	return u
}

func object(kind, metadata, rest string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {%s}, %s}", kind, metadata, rest)
}

func configMap(name string) string { return object("ConfigMap", "name: "+name, "") }

// planned pairs the units as the engine does, without a server, and returns a line for each change and each finding.
func planned(t *testing.T, previous, current []*unit.Unit, skip ...string) (lines []string) {
	t.Helper()
	catalog, err := openapi.NewCatalog("")
	if err != nil {
		t.Fatal(err)
	}
	skipped, err := kindset.New(catalog, skip...)
	if err != nil {
		t.Fatal(err)
	}
	reader := index.Reader{
		Headers: &memo.Map[memo.Digest, []index.Header]{},
		Owners:  unit.Owners(slices.Concat(previous, current)),
	}
	indexOf := func(u *unit.Unit) *index.Index { return reader.Index(catalog, u.Documents(), nil) }
	cluster := &check.Cluster{Run: &check.Run{Settings: &check.Settings{}}, Catalog: catalog}
	pairs := plan.Pair(previous, current, indexOf)
	var outcomes []stage.Outcome
	for _, u := range current {
		for _, e := range indexOf(u).ReadInput() {
			s := cluster.NewSubject(e, e.Object())
			before := pairs.PreviousOf(e)
			step := plan.Step{
				Entry:       e,
				Previous:    before,
				Skipped:     pairs.WhySkipped(e, before, e.Object),
				ApplyEffect: s.ApplyEffect(),
			}
			if before != nil {
				step.Difference = pairs.Compare(s, e, before)
			}
			outcomes = append(outcomes, stage.Outcome{Change: pairs.ChangeOf(step)})
		}
	}
	outcomes = slices.Concat(outcomes, pairs.IncompleteWarnings(), pairs.Removals(skipped))
	stage.GroupByUnit(outcomes, current)
	for _, outcome := range outcomes {
		lines = append(lines, describe(outcome)...)
	}
	return lines
}

func describe(outcome stage.Outcome) (lines []string) {
	for _, f := range outcome.Findings {
		lines = append(lines, f.Message())
	}
	c := outcome.Change
	if c == nil {
		return lines
	}
	line := fmt.Sprintf("%s: %s %s", c.Unit, c.Action, c.Resource)
	if c.Recreated {
		line += ", recreated"
	}
	if c.Warning != "" {
		line += ", " + c.Warning
	}
	lines = append(lines, line)
	for _, field := range c.Fields {
		lines = append(lines, fmt.Sprintf("%s: %s -> %s", field.Field, field.Old, field.New))
	}
	return lines
}

func TestPairing(t *testing.T) {
	a, b := configMap("a"), configMap("b")
	inProd := func(u *unit.Unit) { u.Cluster = "prod" }
	failed := func(u *unit.Unit) { u.Missing = unit.TheBuild }
	deployed := func(u *unit.Unit) {
		u.Cluster = "prod"
		u.Namespace = "shop"
		u.Reads = []string{"/apps"}
		u.Parent = newUnit("root")
		text := yamltext.NewText("", []byte(object("Kustomization", "name: apps", "")))
		u.Deployer = manifest.NewBatch(text).Objects()[0]
	}
	annotated := func(annotation, data string) string {
		return object("ConfigMap", "name: a, annotations: {"+annotation+"}", "data: {k: "+data+"}")
	}
	type units = []*unit.Unit
	for name, c := range map[string]struct {
		previous, current units
		skip, want        []string
	}{
		"each action, grouped by unit": {
			previous: units{newUnit("x", a, b), newUnit("y", a)},
			current:  units{newUnit("x", a), newUnit("y", a, b)},
			want: []string{
				"x: unchanged ConfigMap a", "x: delete ConfigMap b",
				"y: unchanged ConfigMap a", "y: create ConfigMap b",
			},
		},
		"a single unit under another name": {
			previous: units{newUnit("old", a, b)},
			current:  units{newUnit("new", a)},
			want:     []string{"new: unchanged ConfigMap a", "new: delete ConfigMap b"},
		},
		"a move within a cluster": {
			previous: units{with(newUnit("x", a), inProd), with(newUnit("y"), inProd)},
			current:  units{with(newUnit("x"), inProd), with(newUnit("y", a), inProd)},
			want:     []string{"y: unchanged ConfigMap a"},
		},
		"no namespace is the default one": {
			previous: units{newUnit("x", a, object("ConfigMap", "name: b, namespace: shop", ""))},
			current:  units{newUnit("x", object("ConfigMap", "name: a, namespace: default", ""), b)},
			want: []string{
				"x: update ConfigMap default/a", `metadata.namespace:  -> "default"`,
				"x: create ConfigMap b",
				"x: delete ConfigMap shop/b",
			},
		},
		"a deletion that takes data": {
			previous: units{newUnit("x", object("Namespace", "name: shop", ""))},
			current:  units{newUnit("x")},
			want:     []string{"x: delete Namespace shop, deletes everything in the namespace, with its data"},
		},
		"a skipped kind": {previous: units{newUnit("x", a)}, current: units{newUnit("x")}, skip: []string{"cm"}},
		"a failed build deletes nothing": {
			previous: units{newUnit("x", a, b)},
			current:  units{with(newUnit("x", a), failed)},
		},
		"a unit that is not whole": {
			previous: units{newUnit("x", a, b)},
			current:  units{with(newUnit("x", a), func(u *unit.Unit) { u.Missing = unit.SomeObjects })},
			want: []string{
				"x: unchanged ConfigMap a",
				`1 of the previous objects of "x" may be deleted, or may be in what could not be read or built`,
			},
		},
		"an unreadable previous document": {
			previous: units{newUnit("x", a, "{")},
			current:  units{newUnit("x", a, b)},
			want: []string{
				"x: unchanged ConfigMap a",
				`the previous state of "x" could not be read or built in full, ` +
					"so some objects were not compared with it",
			},
		},
		"a folder that a controller takes over": {
			previous: units{newUnit("root"), with(newUnit("apps", a), func(u *unit.Unit) { u.Folder = "/apps" })},
			current:  units{newUnit("root"), with(newUnit("prod: apps", a), deployed)},
			want:     []string{"prod: apps: create ConfigMap shop/a"},
		},
		"a generated name": {
			previous: units{newUnit("x", object("ConfigMap", "generateName: a-", ""))},
			current:  units{newUnit("x", object("ConfigMap", "generateName: a-", ""))},
			want:     []string{"x: unchanged ConfigMap, recreated"},
		},
		"an object that Flux creates once": {
			previous: units{newUnit("x", annotated("kustomize.toolkit.fluxcd.io/ssa: IfNotPresent", "old"))},
			current:  units{newUnit("x", annotated("kustomize.toolkit.fluxcd.io/ssa: IfNotPresent", "new"))},
			want:     []string{"x: unchanged ConfigMap a"},
		},
		"an object that Flux would force, but can update": {
			previous: units{newUnit("x", annotated("kustomize.toolkit.fluxcd.io/force: enabled", "old"))},
			current:  units{newUnit("x", annotated("kustomize.toolkit.fluxcd.io/force: enabled", "new"))},
			want:     []string{"x: update ConfigMap a", `data.k: "old" -> "new"`},
		},
		"of two namesakes, the equal one": {
			previous: units{newUnit("x", annotated("", "first"), annotated("", "second"))},
			current:  units{newUnit("x", annotated("", `"first"`))},
			want:     []string{"x: unchanged ConfigMap a"},
		},
	} {
		if got := planned(t, c.previous, c.current, c.skip...); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestChangedFields(t *testing.T) {
	for name, c := range map[string]struct {
		kind, before, after string
		want                []string
	}{
		"the order of keys, and the status": {
			"Pod", "spec: {nodeName: a, hostname: b}, status: {phase: Running}", "spec: {hostname: b, nodeName: a}",
			nil,
		},
		"each entry of a new map": {
			"ConfigMap", "", "data: {a: b, c: d}",
			[]string{`data.a:  -> "b"`, `data.c:  -> "d"`},
		},
		"items by their key": {
			"Pod",
			"spec: {containers: [{name: a, image: one}, {name: b}]}",
			"spec: {containers: [{name: c}, {name: a, image: two}]}",
			[]string{
				`spec.containers[name=c]:  -> {"name":"c"}`,
				`spec.containers[name=a].image: "one" -> "two"`,
				`spec.containers[name=b]: {"name":"b"} -> `,
			},
		},
		"the order of containers": {
			"Pod", "spec: {containers: [{name: a}, {name: b}]}", "spec: {containers: [{name: b}, {name: a}]}",
			nil,
		},
		"the order of init containers": {
			"Pod", "spec: {initContainers: [{name: a}, {name: b}]}", "spec: {initContainers: [{name: b}, {name: a}]}",
			[]string{`spec.initContainers: ["a","b"] -> ["b","a"]`},
		},
		"items without a key, by position": {
			"Pod", "spec: {tolerations: [{key: a}, {key: b}]}", "spec: {tolerations: [{key: a}, {key: c}]}",
			[]string{`spec.tolerations[1].key: "b" -> "c"`},
		},
		"a list of scalars as a whole": {
			"Service", "spec: {externalIPs: [a]}", "spec: {externalIPs: [a, b]}",
			[]string{`spec.externalIPs: ["a"] -> ["a","b"]`},
		},
		"a Secret's values": {
			"Secret", "stringData: {password: hunter2}", "stringData: {password: hunter3}",
			[]string{`stringData.password: "***" -> "***"`},
		},
	} {
		previous := newUnit("x", object(c.kind, "name: a", c.before))
		current := newUnit("x", object(c.kind, "name: a", c.after))
		got := planned(t, []*unit.Unit{previous}, []*unit.Unit{current})[1:]
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
