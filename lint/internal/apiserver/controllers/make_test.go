package controllers

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

func TestMake(t *testing.T) {
	const ephemeral = "{volumes: [{name: a}, {name: tmp, ephemeral: {volumeClaimTemplate: {}}}]}"
	for _, c := range []struct {
		owner runtime.Object
		spec  string
		want  []string
	}{
		{&corev1.Pod{}, "{}", nil},
		{&corev1.Pod{}, ephemeral, []string{
			"1 PersistentVolumeClaim web-tmp from spec.volumes[1].ephemeral.volumeClaimTemplate",
		}},
		{&appsv1.Deployment{}, "{replicas: 3}", []string{"3 Pod web-xxxxxxxxxx- from spec.template"}},
		{&appsv1.DaemonSet{}, "{}", []string{"1 Pod web- from spec.template"}},
		{
			&appsv1.StatefulSet{},
			"{replicas: 3, ordinals: {start: 8}, selector: {}, volumeClaimTemplates: [{metadata: {name: data}}]}",
			[]string{
				"3 Pod web-10 from spec.template",
				"3 PersistentVolumeClaim data-web-10 from spec.volumeClaimTemplates[0]",
			},
		},
		{&batchv1.Job{}, "{parallelism: 5, completions: 2}", []string{"2 Pod web- from spec.template"}},
		{&batchv1.Job{}, "{completionMode: Indexed, completions: 12}", []string{"1 Pod web-11- from spec.template"}},
		{&batchv1.CronJob{}, "{suspend: true}", []string{"0 Pod web-29000000- from spec.jobTemplate.spec.template"}},
	} {
		if err := yaml.UnmarshalStrict([]byte("{metadata: {name: web}, spec: "+c.spec+"}"), c.owner); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, made := range Make(c.owner) {
			metadata := made.Object.(metav1.Object)
			name := cmp.Or(metadata.GetName(), metadata.GetGenerateName())
			got = append(got, fmt.Sprintf("%d %s %s from %s", made.Count, made.Kind(), name, made.Template))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%T %s:\ngot  %q\nwant %q", c.owner, c.spec, got, c.want)
		}
	}
}
