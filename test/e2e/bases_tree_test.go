//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// layer is one kustomization.
type layer struct {
	name    string
	objects string
	// lists has the entries of the kustomization's lists, by their key, and affixes its namePrefix and nameSuffix.
	lists   map[string][]string
	affixes []string
	// settings are the namespace and the images, which both tools spell alike.
	settings []string
	// asPlugin runs Slipway as kustomize's plugin, and not as an exec function.
	asPlugin bool
}

func (l *layer) add(key, format string, args ...any) {
	l.lists[key] = append(l.lists[key], fmt.Sprintf(format, args...))
}

func (l *layer) files(bySlipway bool) map[string]string {
	files := map[string]string{"objects.yaml": l.objects}
	lines := slices.Clone(l.affixes)
	for _, key := range slices.Sorted(maps.Keys(l.lists)) {
		lines = append(lines, key+":\n- "+strings.Join(l.lists[key], "\n- "))
	}
	if bySlipway {
		annotations := `config.kubernetes.io/function: "exec: {path: slipway}"`
		if l.asPlugin {
			annotations = ""
		}
		files["slipway.yaml"] = fmt.Sprintf(
			"apiVersion: slipway.dev/v1\nkind: Slipway\nmetadata: {name: %s, annotations: {%s}}\nrender: {%s}\n",
			l.name, annotations, strings.Join(l.settings, ", "),
		)
		lines = append(lines, "transformers: [slipway.yaml]")
	} else {
		lines = append(lines, l.settings...)
	}
	files["kustomization.yaml"] = strings.Join(lines, "\n") + "\n"
	return files
}

// app is one copy of testdata/bases/app.yaml.
type app struct {
	// ids has each name and namespace that kustomize's own transformers have given its objects, oldest first.
	ids []id
	// hasNamespace says that it brings a Namespace object.
	hasNamespace bool
}

type id struct{ name, namespace string }

// String gives the fields of a flow mapping.
func (i id) String() string {
	if i.namespace == "" {
		return "name: " + i.name
	}
	return "name: " + i.name + ", namespace: " + i.namespace
}

func (a *app) original() id { return a.ids[0] }
func (a *app) current() id  { return a.ids[len(a.ids)-1] }

// tree makes layers by chance.
type tree struct {
	*rand.Rand
	template string
	// layers has each base before its overlay.
	layers []*layer
}

func newTree(random *rand.Rand, template string) []*layer {
	t := &tree{Rand: random, template: template}
	top, apps := t.overlay(1 + t.IntN(3))
	// Only the top has vars: kustomize loses those of a lower base when any function moves their object.
	for _, a := range apps {
		const entry = "{name: %s_SERVICE, objref: {apiVersion: v1, kind: Service, %s}}"
		top.add("vars", entry, a.original().name, pick(t, a.ids...))
	}
	return t.layers
}

func pick[T any](t *tree, choices ...T) T { return choices[t.IntN(len(choices))] }

func (t *tree) newLayer() *layer {
	l := &layer{name: fmt.Sprint("layer", len(t.layers)), lists: map[string][]string{}, asPlugin: t.IntN(3) == 0}
	l.add("resources", "objects.yaml")
	t.layers = append(t.layers, l)
	return l
}

func (t *tree) base() (*layer, []*app) {
	first := id{name: fmt.Sprint("app", len(t.layers)), namespace: pick(t, "", "", "default", "staging")}
	// Two Namespace objects would collide in a move.
	a := &app{ids: []id{first}, hasNamespace: len(t.layers) == 0 && first.namespace == "staging"}
	l := t.newLayer()
	l.objects = strings.NewReplacer("name: APP, namespace: HOME", first.String(), "APP", first.name).Replace(t.template)
	if first.namespace == "" { // kustomize gives an APIService's reference a namespace only in a move
		const service = "\n  service: {"
		l.objects = strings.Replace(l.objects, service+first.String(), service+"namespace: default, "+first.String(), 1)
	}
	if a.hasNamespace {
		l.objects += "---\n{apiVersion: v1, kind: Namespace, metadata: {name: staging}}\n"
	}
	l.add("configMapGenerator", "{%s, literals: [A=1]}", first)
	l.add("secretGenerator", "{%s, literals: [A=1]}", first)
	t.transform(l, []*app{a})
	return l, []*app{a}
}

func (t *tree) overlay(depth int) (l *layer, apps []*app) {
	if depth == 0 {
		return t.base()
	}
	var bases []*layer
	for _, depth := range []int{depth - 1, t.IntN(depth)}[:1+t.IntN(2)] {
		base, more := t.overlay(depth)
		bases = append(bases, base)
		apps = append(apps, more...)
	}
	l = t.newLayer()
	for _, base := range bases {
		l.add("resources", "../%s", base.name)
	}
	for _, a := range apps {
		t.reachInto(l, a)
	}
	t.transform(l, apps)
	// A kustomization's replacements come after its own namespace and images, but before its functions.
	if len(l.settings) == 0 {
		t.replaceIn(l, pick(t, apps...))
	}
	return l, apps
}

// reachInto uses each way in which an overlay names an object of a base.
func (t *tree) reachInto(l *layer, a *app) {
	l.add("configMapGenerator", "{%s, behavior: merge, literals: [%s=1]}", pick(t, a.ids...), l.name)
	l.add("secretGenerator", "{%s, behavior: replace, literals: [%s=1]}", pick(t, a.ids...), l.name)
	patch := "patch: '{apiVersion: %s, kind: %s, metadata: {%s, labels: {%s: patched}}}'"
	l.add("patches", patch, "apps/v1", "Deployment", pick(t, a.ids...), l.name)
	if a.hasNamespace {
		l.add("patches", patch, "v1", "Namespace", id{name: pick(t, a.ids...).namespace}, l.name)
	}
	// A target knows only the first and the last of the names and namespaces.
	target := id{pick(t, a.original(), a.current()).name, pick(t, a.original(), a.current()).namespace}
	operation := fmt.Sprintf("{op: add, path: /metadata/labels, value: {%s: targeted}}", l.name)
	l.add("patches", "{target: {kind: Service, %s}, patch: '- %s'}", target, operation)
	l.add("replicas", "{name: %s, count: %d}", pick(t, a.ids...).name, 1+t.IntN(9))
	l.objects += fmt.Sprintf(`---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %s-%s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{kind: ServiceAccount, %s}]
`, l.name, a.original().name, id{a.original().name, pick(t, "", cmp.Or(a.original().namespace, "default"))})
}

func (t *tree) replaceIn(l *layer, a *app) {
	fields := []string{"spec.containers.0.image"}
	if a.current().namespace != "" {
		fields = append(fields, "metadata.namespace")
	}
	for i, field := range fields {
		source := fmt.Sprintf("{kind: Pod, %s, fieldPath: %s}", pick(t, a.ids...), field)
		const copyTo = "{select: {kind: Role, %s}, fieldPaths: [metadata.annotations.copy%d], options: {create: true}}"
		target := fmt.Sprintf(copyTo, pick(t, a.ids...), i)
		l.add("replacements", "{source: %s, targets: [%s]}", source, target)
	}
}

// transform gives a layer settings and affixes, in the order in which kustomize applies its own.
func (t *tree) transform(l *layer, apps []*app) {
	change := func(next func(id) id) {
		for _, a := range apps {
			a.ids = append(a.ids, next(a.current()))
		}
	}
	if t.IntN(3) > 0 {
		namespace := pick(t, "prod", "staging", "default", l.name, l.name)
		l.settings = append(l.settings, "namespace: "+namespace)
		change(func(i id) id { return id{i.name, namespace} })
	}
	if t.IntN(3) == 0 {
		l.affixes = append(l.affixes, "namePrefix: "+l.name+"-")
		change(func(i id) id { return id{l.name + "-" + i.name, i.namespace} })
	}
	if t.IntN(4) == 0 {
		l.affixes = append(l.affixes, "nameSuffix: -"+l.name)
		change(func(i id) id { return id{i.name + "-" + l.name, i.namespace} })
	}
	if t.IntN(3) == 0 {
		l.settings = append(l.settings, fmt.Sprintf("images: [{name: shop, newTag: %s}]", l.name))
	}
}
