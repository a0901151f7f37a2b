package yamlnode_test

import (
	"fmt"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	kubernetesyaml "sigs.k8s.io/yaml"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

const podSpec = `hostNetwork: yes
terminationGracePeriodSeconds: 0x1e
nodeSelector: {disk: fast}
affinity: null
containers:
- name: shop
  ports: [{containerPort: 80.0}]
  resources: {limits: {cpu: 0.5}}
  readinessProbe: {tcpSocket: {port: http}}
`

func rootOf(text string) *yaml.Node {
	return (&yamltext.Source{Text: []byte(text)}).Documents()[0].Parse().Root
}

func TestDecodeAgreesWithKubernetes(t *testing.T) {
	var got, want corev1.PodSpec
	if err := kubernetesyaml.UnmarshalStrict([]byte(podSpec), &want); err != nil {
		t.Fatal(err)
	}
	if faults := yamlnode.Decode(rootOf(podSpec), &got); faults != nil || !equality.Semantic.DeepEqual(got, want) {
		t.Errorf("got %+v with %v, want %+v", got, faults, want)
	}
}

func TestDecodeFindsEveryFault(t *testing.T) {
	var got []string
	const text = "hostname: no\nhostPID: 'true'\npriority: 4000000000\n" +
		"overhead: {cpu: much}\ncontainers: {}\nvolume: []\n"
	for _, fault := range yamlnode.Decode(rootOf(text), &corev1.PodSpec{}) {
		got = append(got, fmt.Sprintf("%d %s", fault.Node.Line, fault.Message))
	}
	want := []string{
		"1 expected a string, found a boolean",
		"2 expected a boolean, found a string",
		"3 the number does not fit in 32 bits",
		"4 not a quantity",
		"5 expected a list, found a mapping",
		`6 unknown field "volume"`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHolds(t *testing.T) {
	root := rootOf(podSpec)
	for path, drop := range map[string]func(*corev1.PodSpec){
		"hostNetwork": func(s *corev1.PodSpec) { s.HostNetwork = false },
		"terminationGracePeriodSeconds": func(s *corev1.PodSpec) {
			s.TerminationGracePeriodSeconds = nil
		},
		"nodeSelector.disk":  func(s *corev1.PodSpec) { clear(s.NodeSelector) },
		"containers[0].name": func(s *corev1.PodSpec) { s.Containers = nil },
		"containers[0].resources.limits.cpu": func(s *corev1.PodSpec) {
			s.Containers[0].Resources.Limits = nil
		},
		"containers[0].readinessProbe.tcpSocket.port": func(s *corev1.PodSpec) { s.Containers[0].ReadinessProbe = nil },
	} {
		spec := &corev1.PodSpec{}
		yamlnode.Decode(root, spec)
		at, _ := yamlnode.Follow(root, path)
		before := yamlnode.Holds(spec, yamlnode.StepsBetween(root, at))
		drop(spec)
		if after := yamlnode.Holds(spec, yamlnode.StepsBetween(root, at)); !before || after {
			t.Errorf("%s: %v before it is dropped, and %v after", path, before, after)
		}
	}
}
