package reads

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// chartSet has the templates and the values of a release's charts.
type chartSet struct {
	root   *Chart
	values *object
	files  []entry
	// definitions has the templates that a name may refer to. There are several if that depends on optional subcharts.
	definitions map[string][]*template
	// lacksChart says that a dependency is not available. It may define any template.
	lacksChart bool

	// given has the texts of the user's values. texts also has those of the defaults, once tpl needs them.
	given, texts []Text
	hasTexts     bool
	parsed       map[textKey]*template
}

// entry is a template file as the release uses it.
type entry struct {
	*template
	name        string
	rootContext *object
	isOptional  bool
}

// member is a chart with what it inherits from its parent.
type member struct {
	*Chart
	// path is Helm's, such as shop/charts/mail.
	path       string
	values     *object
	isOptional bool
}

// load defines the templates, and lists the files that are rendered. It follows Helm's order in both.
func (in *interpreter) load(root *Chart) (rendered []entry) {
	in.values = in.newRef(refNode{value: in.Values})
	in.addChart(member{Chart: root, path: root.Name, values: in.values})
	slices.SortFunc(in.files, func(a, b entry) int { return templates.CompareNames(a.name, b.name) })
	for _, e := range in.files {
		in.budget = min(in.budget+stepsPerByte*len(e.file.Text), maxSteps)
		if !in.step() || e.file.Parse() != nil {
			in.isIncomplete = true
			continue
		}
		e.body = e.file.Body()
		in.addDefinitions(e.template, !e.isOptional)
		in.definitions[e.name] = append(in.definitions[e.name], e.template)
		if !templates.IsPartial(e.name) {
			rendered = append(rendered, e)
		}
	}
	return rendered
}

// addDefinitions adds the named templates of a file or a text. They replace earlier ones of the same names only if
// isSure says that each real run has them.
func (in *interpreter) addDefinitions(of *template, isSure bool) {
	for name, body := range of.file.Definitions() {
		known := in.definitions[name]
		if isSure && body != nil {
			known = nil
		}
		if !slices.ContainsFunc(known, func(t *template) bool { return t.body == body }) {
			definition := *of
			definition.body = body
			definition.isDefinition = true
			in.definitions[name] = append(known, &definition)
			in.names.version++
		}
	}
}

// addChart adds the files of a chart and its dependencies, and returns the chart's root context.
func (in *interpreter) addChart(m member) *object {
	m.values.isChart = true
	if m.Chart.Chart == nil {
		in.lacksChart = true
		for _, o := range in.within(m.values.set()) {
			in.allBelow(o)
		}
		return in.newRef(refNode{})
	}
	subcharts := in.newObject(collection)
	for _, dependency := range m.Dependencies {
		values := in.child(m.values, dependency.Name)
		in.put(values, "global", in.lookUp(m.values.set(), "global"))
		in.put(subcharts, dependency.Name, in.addChart(member{
			Chart:      dependency,
			path:       path.Join(m.path, "charts", dependency.Name),
			values:     values,
			isOptional: m.isOptional || dependency.Optional,
		}).set())
	}
	for _, dependency := range m.Helm.Metadata.Dependencies {
		in.addSwitches(m.values, dependency)
		in.addImports(m.values, dependency)
	}
	rootContext := in.newRootContext(m, subcharts)
	for _, name := range slices.Sorted(maps.Keys(m.Templates)) {
		if !m.IsLibrary() || templates.IsPartial(name) {
			t := &template{file: m.Templates[name]}
			in.files = append(in.files, entry{t, path.Join(m.path, name), rootContext, m.isOptional})
		}
	}
	return rootContext
}

func (in *interpreter) newRootContext(m member, subcharts *object) *object {
	// data makes a built-in object with one constant field, from which templates often compute names.
	data := func(key, value string) set {
		o := in.newRef(refNode{children: map[string]*object{key: in.constant(value)[0]}})
		return o.set()
	}
	rootContext := in.newObject(collection)
	rootContext.isRoot = true
	rootContext.fields = []field{
		{"Values", m.values.set()},
		{"Release", data("Service", "Helm")},
		{"Chart", data("Name", m.Name)},
		{"Template", data("BasePath", path.Join(m.path, "templates"))},
		{"Capabilities", in.unknown},
		{"Files", in.newFiles(m.Chart.Chart).set()},
		{"Subcharts", subcharts.set()},
	}
	return rootContext
}

// at looks up a dotted path, as Chart.yaml writes them.
func (in *interpreter) at(values *object, dotted string) set {
	found := values.set()
	for key := range strings.FieldsFuncSeq(dotted, func(r rune) bool { return r == '.' }) {
		found = in.lookUp(found, key)
	}
	return found
}

// addSwitches marks the values that a dependency's condition and tags name. values are those of the parent chart.
func (in *interpreter) addSwitches(values *object, dependency *chart.Dependency) {
	var switches set
	for condition := range strings.SplitSeq(dependency.Condition, ",") {
		if condition = strings.TrimSpace(condition); condition != "" {
			switches = switches.with(in.at(values, condition))
		}
	}
	for _, tag := range dependency.Tags {
		switches = switches.with(in.lookUp(in.at(in.values, "tags"), tag))
		in.lookUp(in.at(values, "tags"), tag) // a subchart may have a default for it
	}
	for _, o := range switches {
		if o.isValue() {
			o.value.IsCondition = true
		}
	}
}

// addImports applies a dependency's import-values. values are those of the parent chart.
func (in *interpreter) addImports(values *object, dependency *chart.Dependency) {
	name := cmp.Or(dependency.Alias, dependency.Name)
	for _, imported := range dependency.ImportValues {
		from, to := fmt.Sprint("exports.", imported), ""
		if paths, isMapping := imported.(map[string]any); isMapping {
			from, to = fmt.Sprint(paths["child"]), fmt.Sprint(paths["parent"])
		}
		sources := in.at(in.child(values, name), from)
		for _, target := range in.at(values, to) {
			in.share(target, sources)
		}
	}
}
