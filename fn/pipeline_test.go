package fn

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/render"
)

var soundSeeds = []string{`apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop # the front
  labels: &labels {app: shop}
spec:
  selector: {matchLabels: *labels}
  template:
    metadata: {labels: *labels}
    spec:
      serviceAccountName: shop
      containers:
      - name: shop
        image: "shop:1"
        ports: [{name: http, containerPort: 80}]
        env: [{name: KEY, valueFrom: {secretKeyRef: {name: keys, key: a}}}]
        resources: {limits: {cpu: 1}}
---
apiVersion: v1
kind: Service
metadata: {name: shop}
spec: {selector: {app: shop}, ports: [{port: 80, targetPort: http}]}
`, `apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Namespace, metadata: {name: trial, labels: {pod-security.kubernetes.io/enforce: baseline}}}
- {apiVersion: v1, kind: Secret, metadata: {name: keys, namespace: trial}, stringData: {a: b}}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: shop, namespace: trial}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
  subjects: [{kind: ServiceAccount, name: default, namespace: trial}]
`, `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          size: {type: integer, default: 1, x-kubernetes-validations: [{rule: self < 9}]}
          parts: {type: array, items: {type: string}}
---
{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "parts": ["b"]}
`, `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: small}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  validations: [{expression: size(object.spec.containers) == 1}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: small}
spec: {policyName: small, validationActions: [Deny]}
---
apiVersion: v1
kind: Pod
metadata: {generateName: a-}
spec: {containers: [{name: a, image: shop}]}
`, `apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: a}
spec:
  controlPlane: {templateRef: {apiVersion: example.com/v1, kind: PlaneTemplate, name: a}}
  infrastructure: {templateRef: {apiVersion: example.com/v1, kind: RackTemplate, name: a}}
  variables: [{name: b, required: false, schema: {openAPIV3Schema: {type: string}}}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: a}
spec: {topology: {classRef: {name: a}, version: v1.34.0, variables: [{name: b, value: c}]}}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: a}
spec: {syncMode: Pull, resourceModels: [{grade: 0, ranges: [{name: cpu, min: 0, max: 1}]}]}
`}

// Kubernetes reports these faults while it walks maps, or under a name that it makes up.
const unstableFaults = `apiVersion: v1
kind: Pod
metadata:
  generateName: Pod-
  labels: {"a!": "1!", "b!": "2!", "c!": "3!"}
spec:
  nodeSelector: {"a!": b, "c!": d}
  containers:
  - name: a
    image: shop
    resources: {requests: {cpu: 2, memory: 2Gi, pods: 1, gpu: 1}, limits: {cpu: 1, memory: 1Gi}}
`

// pipe renders and lints text with most settings and all rules on.
func pipe(t *testing.T, text []byte) (*lint.Report, []byte) {
	t.Helper()
	config := &Config{
		Render: render.Config{
			Namespace:       "live",
			Images:          []render.Image{{Name: "shop", NewTag: "2"}},
			ImagePullPolicy: "Always",
			Clean:           true,
			Order:           "install",
		},
		Lint: lint.Config{Rules: map[string]lint.Severity{"practice/*": lint.Warning}},
	}
	rendered, err := NewWorkspace(config, Request{Stdin: bytes.NewReader(text)}).Render(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return rendered.Report, yamltext.Join(rendered.pieces)
}

func TestFuzzSeedsAreSound(t *testing.T) {
	for _, seed := range soundSeeds {
		if report, _ := pipe(t, []byte(seed)); report.Failed {
			t.Errorf("%+v", report.Findings)
		}
	}
}

func FuzzPipeline(f *testing.F) {
	for _, seed := range append(soundSeeds, unstableFaults) {
		f.Add([]byte(seed))
	}
	f.Fuzz(checkInvariants)
}

// checkInvariants checks what holds for any text: no panic, no lost object, and no change on a second rendering.
func checkInvariants(t *testing.T, text []byte) {
	report, rendered := pipe(t, text)
	for _, fault := range report.Findings {
		if fault.Message == "" || fault.File == files.Stdin && fault.Line < 1 {
			t.Errorf("%q: a finding lacks its location or cause: %+v", text, fault)
		}
	}
	if report.Failed {
		return
	}
	second, again := pipe(t, rendered)
	if second.Failed || second.Summary.Objects != report.Summary.Objects || !bytes.Equal(again, rendered) {
		t.Errorf("%q is rendered as %q, and then as %q with %+v", text, rendered, again, second)
	}
}

// Random bytes seldom parse, so this puts each wrong shape at each node of the seeds.
func TestNoShapeBreaksThePipeline(t *testing.T) {
	for _, seed := range soundSeeds {
		previous := filepath.Join(t.TempDir(), "previous.yaml")
		list := yamlnode.NewList()
		for _, object := range manifest.NewBatch(&yamltext.Source{Text: []byte(seed)}).Objects() {
			list.Content = append(list.Content, object.Node)
		}
		asText := func() []byte {
			return fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "List", "items": %s}`, yamlnode.AppendJSON(nil, list))
		}
		yamlnode.Walk(list, func(_ string, n *yaml.Node) bool {
			sound := *n
			for _, shape := range wrongShapes {
				*n = *shape
				text := asText()
				checkInvariants(t, text)
				planBetween(t, previous, []byte(seed), text)
				planBetween(t, previous, text, []byte(seed))
			}
			*n = sound
			return true
		})
	}
}

var wrongShapes = []*yaml.Node{
	yamlnode.FromValue(nil),
	yamlnode.NewString(""),
	yamlnode.NewInt(-1),
	yamlnode.NewMapping(),
	yamlnode.NewList(yamlnode.FromValue(nil)),
}

func planBetween(t *testing.T, path string, before, after []byte) {
	t.Helper()
	if err := os.WriteFile(path, before, 0o666); err != nil {
		t.Fatal(err)
	}
	config := &Config{Lint: lint.Config{Previous: []string{path}}}
	report, changes, err := NewWorkspace(config, Request{Stdin: bytes.NewReader(after)}).Diff(t.Context())
	if err != nil || len(changes) < report.Summary.Objects && report.Summary.Unchecked == 0 {
		t.Errorf("from %s to %s: %v, %+v", before, after, err, changes)
	}
}

func TestSameBytesOnAnyNumberOfCores(t *testing.T) {
	var text []byte
	for i := range 20 {
		all := strings.Join(append(soundSeeds, unstableFaults), "---\n")
		text = fmt.Appendf(text, "---\n%s", strings.ReplaceAll(all, "name: shop", fmt.Sprint("name: shop", i%15)))
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var first []byte
	for _, cores := range []int{1, 1, 2, 3, 8, 32} {
		runtime.GOMAXPROCS(cores)
		report, rendered := pipe(t, text)
		findings, err := json.Marshal(report)
		if err != nil || report.Summary.Errors < 100 {
			t.Fatalf("%v, %+v", err, report.Summary)
		}
		if output := append(findings, rendered...); first == nil {
			first = output
		} else if !bytes.Equal(output, first) {
			t.Errorf("the output on %d cores differs from the first", cores)
		}
	}
}
