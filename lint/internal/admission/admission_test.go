package admission

import (
	"testing"

	"go.yaml.in/yaml/v3"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/pod-security-admission/policy"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver/plugins"
)

func parse(t *testing.T, text string) *yaml.Node {
	t.Helper()
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	return document.Content[0]
}

func pathTo(root, n *yaml.Node) string { return yamlnode.FormatPath(yamlnode.StepsBetween(root, n)) }

func TestFieldReadBy(t *testing.T) {
	object := parse(t, "{kind: Deployment, metadata: {name: a}, "+
		"spec: {replicas: 1, template: {spec: {hostPID: true}}}}")
	variables := []registration.Variable{
		{Name: "pod", Expression: "object.spec.template.spec"},
		{Name: "isSmall", Expression: "object.spec.replicas < 3"},
	}
	for code, want := range map[string]string{
		"object.spec.replicas > 1":                     "spec.replicas",
		"object.?spec.?paused.orValue(false)":          "spec",
		"object.kind == 'Pod'":                         "",
		"oldObject.spec.replicas > 1":                  "",
		"object.metadata.name != object.spec.replicas": "metadata.name",
		"!variables.pod.hostPID":                       "spec.template.spec.hostPID",
		"variables.isSmall":                            "spec.replicas",
	} {
		if got := pathTo(object, fieldReadBy(inlineVariables(code, variables), object)); got != want {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}

func TestLocatePodViolation(t *testing.T) {
	spec := parse(t, `{hostNetwork: false, hostPID: true, securityContext: {runAsUser: 0},
  volumes: [{name: a, emptyDir: {}}, {name: b, nfs: {}}],
  containers: [{name: c, securityContext: {runAsNonRoot: false}}]}`)
	for _, c := range []struct {
		reason, detail, want string
		absent               bool
	}{
		{reason: "host namespaces", want: "hostPID"},
		{reason: "runAsUser=0", want: "securityContext.runAsUser"},
		{reason: "restricted volume types", detail: `volume "b" uses restricted volume type "nfs"`, want: "volumes[1]"},
		{reason: "runAsNonRoot != true", want: "securityContext", absent: true},
	} {
		v := locate(policy.CheckResult{ForbiddenReason: c.reason, ForbiddenDetail: c.detail}, spec, nil)
		if got := pathTo(spec, v.at); got != c.want || v.absent != c.absent {
			t.Errorf("%s: got %q, absent %t; want %q, absent %t", c.reason, got, v.absent, c.want, c.absent)
		}
	}
}

func TestExcessOver(t *testing.T) {
	cpu := func(amount string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(amount)}
	}
	quota := &corev1.ResourceQuota{Spec: corev1.ResourceQuotaSpec{Hard: cpu("2")}}
	for _, c := range []struct {
		taken string
		pods  int64
		want  string
	}{
		{"0", 4, ""},
		{"0", 5, "cpu is 2500m, and the limit is 2"},
		{"1", 3, "cpu is 1500m, and the limit is 2, of which others take 1"},
		{"3", 0, ""},
	} {
		asked := charge{Charge: plugins.Charge{Quota: quota, Amount: times(cpu("500m"), c.pods)}}
		if got := excessOver(cpu(c.taken), asked, "others take"); got != c.want {
			t.Errorf("%d pods beside %s: got %q, want %q", c.pods, c.taken, got, c.want)
		}
	}
}
