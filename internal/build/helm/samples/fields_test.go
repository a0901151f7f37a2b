package samples_test

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint"
)

// objects has an object for each word that a row's "at" may start with. The word is the anchor of a mapping in it.
const objects = `
metadata: {apiVersion: v1, kind: ConfigMap, metadata: &metadata {name: a}}
pod: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: &pod {containers: [{name: a, image: "a:1"}]}}
container: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [&container {name: a, image: "a:1"}]}}
service: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: &service {type: LoadBalancer, ports: [{port: 80}]}}
ingress:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: a}
  spec: &ingress {defaultBackend: {service: {name: a, port: {number: 80}}}}
policy: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}, spec: &policy {podSelector: {}}}
role: &role {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: a}}
route: {apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: a}, spec: &route {}}
endpoint:
  apiVersion: monitoring.coreos.com/v1
  kind: ServiceMonitor
  metadata: {name: a}
  spec: {selector: {}, endpoints: [&endpoint {port: http}]}
`

func TestFieldsAreValidWhereTheyBelong(t *testing.T) {
	text, err := os.ReadFile("fields.yaml")
	if err != nil {
		t.Fatal(err)
	}
	linter, err := lint.New(lint.Config{})
	if err != nil {
		t.Fatal(err)
	}
	text = []byte(strings.NewReplacer("$id", "extra", "$ID", "EXTRA").Replace(string(text)))
	for _, row := range yamlnode.Items(yamltext.NewText("", text).Documents()[0].Parse().Root) {
		at := yamlnode.TextAt(row, "at")
		if at == "" {
			continue
		}
		value := cmp.Or(yamlnode.Get(row, "value"), yamlnode.Get(row, "entries"))
		object := objectWith(t, strings.Split(at, "."), value)
		report, err := linter.Lint("object.json", yamlnode.AppendJSON(nil, object))
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range report.Findings {
			isForWantOfVolume := at == "container.volumeMounts" && strings.Contains(f.Message, "Not found")
			if f.Severity == lint.Error && !isForWantOfVolume {
				t.Errorf("%s: %s: %s", at, f.Rule, f.Message)
			}
		}
	}
}

func objectWith(t *testing.T, at []string, value *yaml.Node) *yaml.Node {
	all := yamltext.NewText("", []byte(objects)).Documents()[0].Parse().Original()
	object := yamlnode.Get(all, at[0])
	if object == nil {
		t.Fatalf("there is no object for %s", at[0])
	}
	for i := len(at) - 1; i > 1; i-- {
		value = yamlnode.MappingOf(at[i], value)
	}
	yamlnode.Each(object, func(n *yaml.Node) {
		if n.Anchor == at[0] {
			yamlnode.Set(n, at[1], value)
		}
	})
	return object
}
