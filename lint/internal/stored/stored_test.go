package stored_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/lint"
)

const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: shop}, " +
	"spec: {containers: [{name: a, image: 'web:1', resources: {limits: {cpu: 2}}}]}}"

// admissionMessages lints some objects together with the pod, and returns the sorted messages of admission.
func admissionMessages(t *testing.T, objects ...string) (messages []string) {
	t.Helper()
	linter, err := lint.New(lint.Config{NoCatalog: true})
	if err != nil {
		t.Fatal(err)
	}
	report, err := linter.Lint("objects.yaml", []byte(strings.Join(append(objects, pod), "\n---\n")))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range report.Findings {
		if strings.HasPrefix(f.Rule, "admission/") {
			messages = append(messages, f.Message)
		}
	}
	slices.Sort(messages)
	return messages
}

func TestPluginsSeeOnlyValidObjectsOfTheSameNamespace(t *testing.T) {
	const limitRange = "{apiVersion: v1, kind: LimitRange, metadata: {name: a, namespace: '%s'}, " +
		"spec: {limits: [{type: Container, %s}]}}"
	const refusal = `cpu: Forbidden: LimitRange "a": maximum cpu usage per Container is 1, but limit is 2`
	for _, c := range []struct {
		namespace, limits string
		want              []string
	}{
		{"shop", "max: {cpu: 1}", []string{refusal}},
		{"other", "max: {cpu: 1}", nil},
		{"", "max: {cpu: 1}", nil},
		{"shop", "max: {cpu: 1}, min: {cpu: 3}", nil},
		{"shop", "max: {cpu: 1}, min: wrong", nil},
	} {
		if got := admissionMessages(t, fmt.Sprintf(limitRange, c.namespace, c.limits)); !slices.Equal(got, c.want) {
			t.Errorf("%s in %q: got %q, want %q", c.limits, c.namespace, got, c.want)
		}
	}
}

func TestParameters(t *testing.T) {
	// The policy refuses the pod once for each parameter, and names it. The Services get their type by default.
	const (
		policy = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: p}
spec:
  paramKind: {apiVersion: v1, kind: Service}
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  validations:
  - expression: "false"
    messageExpression: params.metadata.namespace + '/' + params.metadata.name + ' ' + params.spec.type`
		binding = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: b}
spec: {policyName: p, validationActions: [Deny], paramRef: {parameterNotFoundAction: Allow, %s}}`
		service = "{apiVersion: v1, kind: Service, metadata: {%s}, spec: {ports: [{port: 80}]}}"
		prefix  = "ValidatingAdmissionPolicy 'p' with binding 'b' denied request: "
	)
	for paramRef, want := range map[string][]string{
		"name: a":                         {"shop/a ClusterIP"},
		"name: a, namespace: other":       {"other/a ClusterIP"},
		"name: absent":                    nil,
		"selector: {}":                    {"shop/a ClusterIP", "shop/b ClusterIP"},
		"selector: {matchLabels: {k: v}}": {"shop/b ClusterIP"},
	} {
		got := admissionMessages(t, policy, fmt.Sprintf(binding, paramRef),
			fmt.Sprintf(service, "name: a, namespace: shop"),
			fmt.Sprintf(service, "name: b, namespace: shop, labels: {k: v}"),
			fmt.Sprintf(service, "name: a, namespace: other"))
		for i := range got {
			got[i] = strings.TrimPrefix(got[i], prefix)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", paramRef, got, want)
		}
	}
}
