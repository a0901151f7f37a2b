package render

import (
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// passedOn is an object's metadata as kustomize sends it. Each record is an internal annotation without its domain.
func passedOn(metadata string, records ...string) string {
	annotations := host.KustomizeAnnotation + ": x"
	for _, record := range records {
		annotations += ", internal.config.kubernetes.io/" + record
	}
	return metadata + ", annotations: {" + annotations + "}"
}

func lastRendered(t *testing.T, config, input string) *manifest.Object {
	t.Helper()
	output, said := renderText(configOf(t, config), input)
	if said != "" {
		t.Fatal(said)
	}
	objects := manifest.NewBatch(yamltext.NewText("", []byte(output))).Objects()
	return objects[len(objects)-1]
}

var prefixed = []string{"prefixes: eu-", "previousKinds: Service", "previousNames: a", "previousNamespaces: staging"}

func TestPreviousIDs(t *testing.T) {
	service := func(metadata string, records ...string) string {
		return object("v1", "Service", passedOn(metadata, records...))
	}
	rename := patchFor("{kind: Service}", "- {op: replace, path: /metadata/name, value: b}\n")
	for _, c := range []struct{ name, config, input, want string }{
		{"no namespace", toProd, service("name: a"), "default/a"},
		{"in its place", toProd, service("name: a, namespace: prod"), "prod/a"},
		{"left out of the move", fromStaging, service("name: a, namespace: audit"), ""},
		{"the Namespace", toProd, object("v1", "Namespace", passedOn("name: staging")), "_non_namespaceable_/staging"},
		{
			"this kustomization's prefix",
			toProd,
			service("name: eu-a, namespace: staging", prefixed...),
			"staging/a staging/eu-a prod/a",
		},
		{
			"a base's prefix",
			toProd,
			service("name: b") + service("name: eu-a, namespace: staging", prefixed...),
			"staging/a staging/eu-a",
		},
		{"a patch that renames", rename, service("name: a"), "default/a"},
		{"no move", "imagePullPolicy: Never", service("name: a"), ""},
		{
			"another host",
			toProd,
			object("v1", "Service", "name: a, annotations: {internal.config.kubernetes.io/path: a.yaml}"),
			"",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, id := range host.PreviousIDs(lastRendered(t, c.config, c.input).Node) {
				got = append(got, id.Namespace+"/"+id.Name)
			}
			if got := strings.Join(got, " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// A subject keeps its namespace only where kustomize will set it.
func TestSubjectsUnderKustomize(t *testing.T) {
	const subject = "kind: ServiceAccount, name: a, namespace: staging"
	account := func(metadata string, records ...string) string {
		return object("v1", "ServiceAccount", passedOn(metadata, records...))
	}
	staged := account("name: a, namespace: staging")
	clusterWide := binding("ClusterRoleBinding", passedOn("name: a"), subject)
	elsewhere := binding("RoleBinding", passedOn("name: a, namespace: audit"), subject)
	for _, c := range []struct{ name, config, input, want string }{
		{"the original namespace", toProd, staged + clusterWide, "staging"},
		{"a binding that moves along", toProd, staged + elsewhere, "staging"},
		{"a binding that stays", fromStaging, staged + elsewhere, "prod"},
		{
			"the name before a prefix",
			fromStaging,
			account("name: eu-a, namespace: staging", prefixed...) + elsewhere,
			"prod",
		},
		{"a dropped account", "{namespace: prod, drop: [sa]}", staged + clusterWide, "prod"},
		{"an account without a namespace", toProd, account("name: a") + clusterWide, "prod"},
	} {
		t.Run(c.name, func(t *testing.T) {
			subjects := yamlnode.Items(lastRendered(t, c.config, c.input).Get("subjects"))
			if got := yamlnode.TextAt(subjects[0], "namespace"); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
