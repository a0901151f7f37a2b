package unit

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// fileWith is a build of one file as it was written, which has a ConfigMap of the file's name.
func fileWith(name string) Built {
	text := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\n"
	return FromSource(&yamltext.Source{Name: name, SortsAs: name, Text: []byte(text)}, nil)
}

func namesOf(objects []*manifest.Object) string {
	var names []string
	for _, o := range objects {
		names = append(names, o.Name())
	}
	return strings.Join(names, " ")
}

func TestMergeLosesNoField(t *testing.T) {
	full := fileWith("a")
	full.ChartCRDs = map[*yamltext.Source]bool{full.Sources[0]: true}
	full.ChartName = "web"
	full.Definitions = full.Sources
	full.Dropped = make([]func(*manifest.Object) bool, 1)
	full.Skipped = make([]func(*manifest.Object) bool, 1)
	full.Findings = make([]finding.Finding, 1)
	full.Missing = SomeObjects
	full.HasPlaceholders = true
	full.LacksValues = true
	full.LacksValuesFile = true
	full.AsksForKinds = true
	full.StubSearches = make([]func() []finding.Finding, 1)
	full.Secret = SecretValues{make([]CopySearch, 1), make([]InputSearch, 1), make([]*manifest.Object, 1)}
	full.Reviews = make([]Review, 1)
	full.Reads = []string{"a"}
	full.MayRead = []string{"*"}
	full.Inputs = []func(string) bool{nil}
	full.RemoteItems = make([]cache.Item, 1)
	full.Postponed = make(Texts, 1)
	full.Functions = make([]Function, 1)
	full.Calls = make([]Call, 1)
	for field, value := range reflect.ValueOf(full).Fields() {
		if value.IsZero() {
			t.Errorf("this test does not set %s", field.Name)
		}
	}
	if merged := Merge(Built{}, full, Built{}); !reflect.DeepEqual(merged, full) {
		t.Errorf("got %+v, want %+v", merged, full)
	}
}

func TestRelocateMovesFindingsAndFieldsOfACopy(t *testing.T) {
	built := Merge(fileWith("a"), Failed(finding.New(finding.Syntax, "broken").In(finding.Location{File: "b"})))
	moved := built.Relocate(func(location finding.Location) finding.Location {
		location.File = "moved/" + location.File
		return location
	})
	for want, b := range map[string]Built{"a b": built, "moved/a moved/b": moved} {
		if got := b.Locate(FieldAt(b.Objects()[0], nil)).File + " " + b.Findings[0].Location().File; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTransformAndWithoutLeaveTheOriginal(t *testing.T) {
	built := Merge(fileWith("a"), fileWith("b"))
	renamed := built.Transform(func(old *yamltext.Source) (*yamltext.Source, SourceMap) {
		toOld := MapFunc(func(Field) finding.Location { return finding.Location{File: old.Name} })
		return fileWith("new-" + old.Name).Sources[0], toOld
	})
	without := built.Without(func(source *yamltext.Source) bool { return source.Name == "a" })
	for want, b := range map[string]Built{"a b": built, "new-a new-b": renamed, "b": without} {
		if got := namesOf(b.Objects()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if second := renamed.Objects()[1]; renamed.Locate(FieldAt(second, nil)).File != "b" {
		t.Error("the source map does not lead back")
	}
}

func TestChartCRDsSurviveMergeAndTransform(t *testing.T) {
	crds := fileWith("a")
	crds.ChartCRDs = map[*yamltext.Source]bool{crds.Sources[0]: true}
	built := Merge(crds, fileWith("b")).Transform(func(old *yamltext.Source) (*yamltext.Source, SourceMap) {
		return fileWith("new-" + old.Name).Sources[0], nil
	})
	if got := namesOf(slices.DeleteFunc(built.Objects(), built.IsChartCRD)); got != "new-b" {
		t.Errorf("got %q, want new-b", got)
	}
}

func TestForOutput(t *testing.T) {
	unchecked := finding.New(finding.Unchecked, "absent")
	stopping := []finding.Finding{unchecked.BlockingOutput(finding.KustomizeBuild, "")}
	stubs := func(found ...finding.Finding) []func() []finding.Finding {
		return []func() []finding.Finding{func() []finding.Finding { return found }}
	}
	gap := func(reasons ...finding.Finding) Built { return Built{Missing: SomeObjects, Findings: reasons} }
	cases := map[string]struct {
		added   Built
		missing Missing
		rule    *finding.Rule
	}{
		"a whole build":         {Built{}, Nothing, nil},
		"a failed build":        {Failed(stopping...), TheBuild, finding.KustomizeBuild},
		"a gap that stops it":   {gap(stopping...), TheBuild, finding.KustomizeBuild},
		"another gap":           {gap(unchecked), SomeObjects, finding.Unchecked},
		"a stub that shows":     {Built{StubSearches: stubs(stopping...)}, TheBuild, finding.KustomizeBuild},
		"a stub that is unused": {Built{StubSearches: stubs()}, Nothing, nil},
	}
	for name, c := range cases {
		got := Merge(fileWith("a"), c.added).ForOutput()
		var rule *finding.Rule
		if len(got.Findings) > 0 {
			rule = got.Findings[0].Rule()
		}
		if got.Missing != c.missing || rule != c.rule || (got.Sources == nil) != (c.missing == TheBuild) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if stopping[0].Rule() != finding.Unchecked {
		t.Error("the original finding has changed")
	}
}

func TestClustersHaveTheirDocumentsInTheOrderOfTheInput(t *testing.T) {
	order := func(path string) int { return slices.Index([]string{"d", "c", "b", "a"}, path) }
	var units []*Unit
	for _, u := range [][2]string{{"a", "prod"}, {"b", ""}, {"c", "prod"}, {"d", ""}} {
		units = append(units, &Unit{Built: fileWith(u[0]), Placement: Placement{Cluster: u[1], Order: order}})
	}
	var got []string
	for _, cluster := range Clusters(units) {
		got = append(got, namesOf(cluster.Documents.Objects()))
	}
	if want := []string{"c a", "b", "d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
