package openapi

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func crd(group, kind, scope string) string {
	return fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: %s
  scope: %s
  names: {kind: %s, plural: %ss, categories: [tools]}
  versions:
  - {name: v1alpha1, served: false}
  - {name: v1beta1, served: true}
  - {name: v1, served: true}
`, group, scope, kind, strings.ToLower(kind))
}

func catalogWith(t *testing.T, version, crds string) *Catalog {
	t.Helper()
	catalog, err := NewCatalog(version)
	if err != nil {
		t.Fatal(err)
	}
	catalog.AddCRDs(manifest.NewBatch(&yamltext.Source{Text: []byte(crds)}).CRDs()...)
	return catalog
}

func TestResolve(t *testing.T) {
	crds := crd("a.example.com", "Widget", "Cluster") +
		crd("b.example.com", "Widget", "Namespaced") +
		crd("a.example.com", "Service", "Namespaced")
	catalog := catalogWith(t, "", crds)
	for name, want := range map[string]string{
		"Deployment":                    "apps/v1 Deployment",
		"deployments.apps":              "apps/v1 Deployment",
		"deployment.v1.apps":            "apps/v1 Deployment",
		"DEPLOY":                        "apps/v1 Deployment",
		"hpa":                           "autoscaling/v2 HorizontalPodAutoscaler",
		"hpa.v1.autoscaling":            "autoscaling/v1 HorizontalPodAutoscaler",
		"ing.networking":                "networking.k8s.io/v1 Ingress",
		"events":                        "v1 Event",
		"service":                       "v1 Service",
		"service.a.example.com":         "a.example.com/v1 Service",
		"widgets.v1beta1.b.example.com": "b.example.com/v1beta1 Widget",
		"tools":                         "a.example.com/v1 Service, a.example.com/v1 Widget, b.example.com/v1 Widget",

		"widget": `"widget" is ambiguous: it could be widget.a.example.com or widget.b.example.com`,
		"secrts": `unknown kind "secrts"; did you mean "secrets"?`,
	} {
		kinds, err := catalog.Resolve(name)
		var got []string
		for _, kind := range kinds {
			got = append(got, kind.GroupVersion().String()+" "+kind.Kind)
		}
		if err != nil {
			got = append(got, err.Error())
		}
		if strings.Join(got, ", ") != want || errors.Is(err, ErrUnknownKind) != strings.HasPrefix(want, "unknown") {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestScope(t *testing.T) {
	catalog := catalogWith(t, "", crd("example.com", "Widget", "Cluster"))
	for kind, want := range map[string]Scope{
		"Pod": Namespaced, "Node": ClusterScoped, "Ingress.extensions": Namespaced,
		"Widget.example.com": ClusterScoped, "Gadget.example.com": UnknownScope,
	} {
		if got := catalog.Scope(schema.ParseGroupKind(kind)); got != want {
			t.Errorf("%s: got %v, want %v", kind, got, want)
		}
	}
}

func TestLookupHasOnlyServedVersions(t *testing.T) {
	for _, c := range []struct {
		version, apiVersion, kind string
		served                    bool
	}{
		{"1.31", "flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", true},
		{"1.32", "flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", false},
		{"1.33", "resource.k8s.io/v1", "DeviceClass", false},
		{"v1.34.3", "resource.k8s.io/v1", "DeviceClass", true},
		{"", "example.com/v1beta1", "Widget", true},
		{"", "example.com/v1alpha1", "Widget", false},
	} {
		catalog := catalogWith(t, c.version, crd("example.com", "Widget", "Cluster"))
		kind := catalog.Lookup(schema.FromAPIVersionAndKind(c.apiVersion, c.kind))
		if (kind != nil) != c.served {
			t.Errorf("%+v: got %v", c, kind)
		}
	}
}

func TestSchemaWalk(t *testing.T) {
	at := catalogWith(t, "", "").Lookup(schema.FromAPIVersionAndKind("batch/v1", "CronJob")).Schema()
	for _, key := range strings.Fields("spec jobTemplate spec template spec containers") {
		at, _ = at.Field(key)
	}
	mergesByName := at.PatchStrategy() == "merge" && slices.Equal(at.MergeKeys(), []string{"name"})
	if at.Type() != "array" || !mergesByName || !at.Element().Requires("name") {
		t.Errorf("containers: %s, %s by %v", at.Type(), at.PatchStrategy(), at.MergeKeys())
	}
	ports, _ := at.Element().Field("ports")
	protocol, _ := ports.Element().Field("protocol")
	hasBothKeys := slices.Equal(ports.MergeKeys(), []string{"containerPort", "protocol"})
	if !hasBothKeys || string(protocol.Default()) != `"TCP"` {
		t.Errorf("ports: by %v, with the default protocol %s", ports.MergeKeys(), protocol.Default())
	}
	resources, _ := at.Element().Field("resources")
	limits, _ := resources.Field("limits")
	if cpu, allowed := limits.Field("cpu"); !allowed || cpu.Type() != "quantity" {
		t.Errorf("a limit is %q", cpu.Type())
	}
	if _, allowed := resources.Field("limit"); allowed {
		t.Error("an unknown field is allowed")
	}
}

func TestCloneLeavesTheOriginal(t *testing.T) {
	original := catalogWith(t, "", "")
	widget := schema.GroupKind{Group: "example.com", Kind: "Widget"}
	clone := original.Clone()
	source := &yamltext.Source{Text: []byte(crd(widget.Group, widget.Kind, "Cluster"))}
	clone.AddCRDs(manifest.NewBatch(source).CRDs()...)
	if original.Defines(widget) || !clone.Defines(widget) {
		t.Errorf("the original has the kind: %v; the clone: %v", original.Defines(widget), clone.Defines(widget))
	}
}
