package apiserver

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/openapi"
	"github.com/slipway-krm/slipway/schemas"
)

func TestEveryStoredKindHasAStrategy(t *testing.T) {
	setUp()
	stored := map[schema.GroupKind]bool{}
	for _, r := range schemas.Resources() {
		if !r.Stored || !r.ServedBy(int(schemas.Latest())) {
			continue
		}
		kind := schema.GroupVersionKind{Group: r.Group, Version: r.Version, Kind: r.Kind}
		stored[kind.GroupKind()] = true
		switch wired := strategies[r.Group][r.Kind]; {
		case wired == nil:
			t.Errorf("%s: add its strategy to strategies.go", kind)
		case !legacyscheme.Scheme.Recognizes(kind):
			t.Errorf("%s: import its group's install package in strategies.go", kind)
		case wired.NamespaceScoped() != r.Namespaced:
			t.Errorf("%s: its strategy has another scope, so it is another kind's", kind)
		}
	}
	for group, kinds := range strategies {
		for kind := range kinds {
			if !stored[schema.GroupKind{Group: group, Kind: kind}] {
				t.Errorf("%s in %q has a strategy, but the linked version does not store it", kind, group)
			}
		}
	}
}

type fakeCluster []*manifest.Object

func (c fakeCluster) NamespaceLabels(name string) (labels map[string]string, known bool) {
	for _, object := range c {
		if object.Is("", "Namespace") && object.Name() == name {
			return object.Labels(), true
		}
	}
	return nil, false
}

func readObject(text string) *manifest.Object {
	return manifest.NewBatch(&yamltext.Source{Text: []byte(text)}).Objects()[0]
}

func judge(t *testing.T, version schemas.Version, text, previous string, others ...string) *Verdict {
	t.Helper()
	done := must(Emulate(version))
	defer done()
	var cluster fakeCluster
	for _, other := range others {
		cluster = append(cluster, readObject(other))
	}
	object := readObject(text)
	request := Request{
		Kind:      object.GroupVersionKind,
		Type:      must(openapi.NewCatalog(version.String())).Lookup(object.GroupVersionKind),
		Object:    object.Node,
		Namespace: "shop",
		Cluster:   cluster,
	}
	if previous != "" {
		request.Previous = readObject(previous)
	}
	return new(Server).Judge(request)
}

// A strategy panics if it is wired to the wrong kind, or lacks what it needs in some Kubernetes version.
func TestNoStrategyCrashesOnAnEmptyObject(t *testing.T) {
	for version := schemas.Oldest(); version <= schemas.Latest(); version++ {
		for _, kind := range must(openapi.NewCatalog(version.String())).Kinds() {
			text := "{apiVersion: " + kind.GroupVersion().String() + ", kind: " + kind.Kind + ", metadata: {name: a}}"
			for _, err := range judge(t, version, text, "").Errors {
				if strings.Contains(err.Detail, "crashes") {
					t.Errorf("%s in %s: %v", kind.GroupVersionKind, version, err)
				}
			}
		}
	}
}

func TestJudge(t *testing.T) {
	const (
		configMap = "apiVersion: v1\nkind: ConfigMap\n"
		secret    = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nimmutable: true\n"
		service   = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\n"
		job       = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: a}\n"
		pod       = "spec: {restartPolicy: Never, containers: [{name: a, image: a}]}"
		owner     = "{apiVersion: v1, kind: Pod, name: a, uid: a, controller: true}"
	)
	for name, c := range map[string]struct {
		text, previous       string
		others               []string
		refused, conditional string
	}{
		"another namespace than the request's": {
			text:    configMap + "metadata: {name: a, namespace: other}",
			refused: "does not match the namespace",
		},
		"a fault beside a failed allocation": {
			text: service + "spec: {type: NodePort, sessionAffinity: Odd, " +
				"ports: [{name: a, port: 1, nodePort: 30001}, {name: b, port: 2, nodePort: 30001}]}",
			refused: "spec.sessionAffinity",
		},
		"a generated name": {text: configMap + "metadata: {generateName: a-}"},
		"a repeated owner": {
			text: configMap + "metadata: {name: a, ownerReferences: [" + owner + ", " + owner + "]}",
		},
		"deletion metadata, new": {text: configMap + "metadata: {name: a, deletionGracePeriodSeconds: 1}"},
		"deletion metadata, updated": {
			text:     configMap + "metadata: {name: a, deletionGracePeriodSeconds: 1}",
			previous: configMap + "metadata: {name: a}",
			refused:  "metadata.deletionGracePeriodSeconds",
		},
		"a crash upstream": {
			text: job + "spec: {completionMode: Indexed, parallelism: 2, " +
				"successPolicy: {rules: [{succeededCount: 1}]}, template: {" + pod + "}}",
			refused: "crashes",
		},
		"a request over the limit": {
			text:    configMap + "metadata: {name: a}\ndata: {a: " + strings.Repeat("a", maxRequest) + "}",
			refused: "3 MiB",
		},
		"a key of data left out": {
			text:     secret + "data: {a: YQ==}",
			previous: secret + "data: {a: YQ==, b: Yg==}",
			refused:  "immutable",
		},
		"a key of stringData left out": {
			text: secret + "stringData: {a: a}", previous: secret + "stringData: {a: a, b: b}",
		},
		"a Job's last label left out": {
			text:     job + "spec: {template: {metadata: {}, " + pod + "}}",
			previous: job + "spec: {template: {metadata: {labels: {a: b}}, " + pod + "}}",
			refused:  "does not match template",
		},
		"dual-stack asked for": {
			text:        service + "spec: {ipFamilyPolicy: RequireDualStack, ports: [{port: 80}]}",
			previous:    service + "spec: {ports: [{port: 80}]}",
			conditional: "dual-stack",
		},
		"a node port outside the range": {
			text:        service + "spec: {type: NodePort, ports: [{port: 80, nodePort: 80}]}",
			conditional: "outside the default range",
		},
		"such a node port kept": {
			text:     service + "spec: {type: NodePort, ports: [{port: 81, nodePort: 80}]}",
			previous: service + "spec: {type: NodePort, ports: [{port: 80, nodePort: 80}]}",
		},
		"dual-stack kept": {
			text:     service + "spec: {ipFamilyPolicy: RequireDualStack, ports: [{port: 81}]}",
			previous: service + "spec: {ipFamilyPolicy: RequireDualStack, ports: [{port: 80}]}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			verdict := judge(t, schemas.Latest(), c.text, c.previous, c.others...)
			expect := func(what string, errs field.ErrorList, want string) {
				got := fmt.Sprint(errs)
				if (len(errs) == 0) != (want == "") || !strings.Contains(got, want) {
					t.Errorf("%s: %.300v, want %q", what, errs, want)
				}
			}
			expect("errors", verdict.Errors, c.refused)
			expect("conditional refusals", verdict.Conditional, c.conditional)
			if len(verdict.Faults) > 0 {
				t.Errorf("faults: %v", verdict.Faults)
			}
		})
	}
}
