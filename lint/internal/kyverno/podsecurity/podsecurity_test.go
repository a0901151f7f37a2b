package podsecurity

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"
)

func judge(t *testing.T, rule, object string) ([]Fault, error) {
	t.Helper()
	var r Rule
	var content map[string]any
	if err := yaml.Unmarshal([]byte(rule), &r); err != nil {
		t.Fatal(err)
	}
	if err := yaml.Unmarshal([]byte(object), &content); err != nil {
		t.Fatal(err)
	}
	return r.Check(content)
}

func TestFaultyFields(t *testing.T) {
	const (
		adding = `containers: [{name: a, image: web},
			{name: b, image: vpn, securityContext: {capabilities: {add: [CHOWN, NET_ADMIN]}}}]`
		added = "containers[1].securityContext.capabilities.add"
		tight = `securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}`
		safe  = `securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}`
	)
	for _, c := range []struct{ rule, spec, want string }{
		{`level: baseline`, `containers: [{name: a}]`, ""},
		{`level: baseline`, `hostPID: true, hostIPC: false`, "hostPID"},
		{`level: baseline`, adding, added},
		{`level: baseline`,
			`initContainers: [{name: a, ports: [{}, {hostPort: 80}]}]`, "initContainers[0].ports[1].hostPort"},
		{`level: baseline`,
			`containers: [{name: a, livenessProbe: {httpGet: {host: b}}}]`, "containers[0].livenessProbe.httpGet.host"},
		{`level: baseline`, `securityContext: {sysctls: [{name: net.ipv4.tcp_fin_timeout}]}`, ""},
		{`level: baseline, version: v1.28`,
			`securityContext: {sysctls: [{name: net.ipv4.tcp_fin_timeout}]}`, "securityContext.sysctls[0].name"},
		{`level: restricted`, safe + `, containers: [{name: a, ` + tight + `}]`, ""},
		{`level: restricted`, `containers: [{name: a, ` + tight + `}]`,
			"containers[0].securityContext.runAsNonRoot containers[0].securityContext.seccompProfile.type"},
		{`level: restricted`,
			`volumes: [{name: a, emptyDir: {}}, {name: b, hostPath: {path: /}}]`, "volumes[1].hostPath"},

		{`level: baseline, exclude: [{controlName: Capabilities, images: ["v*"]}]`, adding, ""},
		{`level: baseline, exclude: [{controlName: Capabilities, images: [web]}]`, adding, added},
		{`level: baseline, exclude: [{controlName: Capabilities}]`, adding, added},
		{`level: baseline, exclude: [{controlName: Capabilities, images: [vpn], values: ["NET_*"]}]`, adding, ""},
		{`level: baseline, exclude: [{controlName: Capabilities, images: [vpn], values: [CHOWN]}]`, adding, added},
		{`level: baseline, exclude: [{controlName: Host Namespaces, restrictedField: spec.hostPID}]`,
			`hostPID: true, hostIPC: true`, "hostIPC"},
		{`level: baseline, exclude: [{controlName: HostPath Volumes, values: ["/var/*"]}]`,
			`volumes: [{name: a, hostPath: {path: /etc}}, {name: b, hostPath: {path: /var/log}}]`,
			"volumes[0].hostPath"},
		{`level: restricted, exclude: [{controlName: Volume Types}]`,
			`volumes: [{name: a, hostPath: {path: /}}]`, "volumes[0].hostPath"},
	} {
		faults, err := judge(t, "{"+c.rule+"}", "{kind: Pod, spec: {"+c.spec+"}}")
		var got []string
		for _, fault := range faults {
			got = append(got, strings.TrimPrefix(fault.Field, "spec."))
		}
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%s on %s: got %q, %v; want %q", c.rule, c.spec, got, err, c.want)
		}
	}
}

func TestWorkload(t *testing.T) {
	const cronJob = `{kind: CronJob, spec: {jobTemplate: {spec: {template: {spec: {hostPID: true}}}}}}`
	got, err := judge(t, `level: baseline`, cronJob)
	want := []Fault{{
		Field:   "spec.jobTemplate.spec.template.spec.hostPID",
		Message: `violates PodSecurity "baseline:latest": host namespaces (hostPID=true)`,
	}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWhatCannotBeJudged(t *testing.T) {
	for _, c := range []struct{ rule, kind, want string }{
		{`{level: strict}`, "Pod", "level"},
		{`{level: baseline, version: "1.30"}`, "Pod", "version"},
		{`{level: baseline}`, "Service", "Service"},
		{`{level: restricted, exclude: [{controlName: Seccomp, images: [mirror/*]}]}`, "Pod", "filled in later"},
	} {
		object := `{kind: ` + c.kind + `, spec: {containers: [{name: a, image: "${REGISTRY}/a"}]}}`
		if _, err := judge(t, c.rule, object); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s on a %s: got %v", c.rule, c.kind, err)
		}
	}
}
