package crossref

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// autoscaler is a fact about a HorizontalPodAutoscaler: the metrics that it measures against resource requests.
type autoscaler struct {
	targetKind, targetName string
	metrics                []utilizationMetric
}

// utilizationMetric is a metric with an averageUtilization target. If it names no container, it covers all of them.
type utilizationMetric struct {
	request
	at mark
}

// request names a resource of a container.
type request struct{ container, resource string }

func (m *marks) addAutoscaler(s *check.Subject) {
	target := s.Get("spec", "scaleTargetRef")
	if !s.Is("autoscaling", "HorizontalPodAutoscaler") || target == nil {
		return
	}
	a := &autoscaler{targetKind: yamlnode.TextAt(target, "kind"), targetName: yamlnode.TextAt(target, "name")}
	metrics := yamlnode.Items(s.Get("spec", "metrics"))
	if len(metrics) == 0 {
		// The default metric is CPU utilization.
		at := cmp.Or(s.Get("spec", "targetCPUUtilizationPercentage"), target)
		a.metrics = append(a.metrics, utilizationMetric{request{resource: "cpu"}, m.mark(at).at})
	}
	for _, metric := range metrics {
		source := cmp.Or(yamlnode.Get(metric, "resource"), yamlnode.Get(metric, "containerResource"))
		resource := yamlnode.Get(source, "name")
		if resource != nil && yamlnode.Get(source, "target", "averageUtilization") != nil &&
			yamlnode.Get(source, "target", "averageValue") == nil {
			measured := request{container: yamlnode.TextAt(source, "container"), resource: resource.Value}
			a.metrics = append(a.metrics, utilizationMetric{measured, m.mark(resource).at})
		}
	}
	s.Keep(a)
}

// absentRequestsOf lists the resources that a pod's containers and sidecars do not request.
func absentRequestsOf(template pods.Template, containers []pods.Container) (absent absentRequests) {
	for _, container := range containers {
		if container.List != "containers" && yamlnode.TextAt(container.Node, "restartPolicy") != "Always" {
			continue
		}
		for _, resource := range []string{"cpu", "memory"} {
			if !requests(container.Node, resource) && !requests(template.Spec, resource) {
				absent = append(absent, request{container.Name(), resource})
			}
		}
	}
	return absent
}

// requests reports whether a container or a pod requests a resource. A limit counts, since it is the default request.
func requests(n *yaml.Node, resource string) bool {
	resources := yamlnode.Get(n, "resources")
	return yamlnode.Get(resources, "requests", resource) != nil || yamlnode.Get(resources, "limits", resource) != nil
}

func (a *autoscaler) examine(x *examination) {
	targets := x.Find(a.targetKind, a.targetName, x.entry.ScopedNamespace())
	mayGetDefaults := len(x.Find("LimitRange", index.Any, x.entry.ScopedNamespace())) > 0
	if a.targetName == "" || mayGetDefaults || len(targets) != 1 || targets[0].Unit().Missing != unit.Nothing {
		return
	}
	absent := index.FactOf[absentRequests](targets[0])
	for _, metric := range a.metrics {
		i := slices.IndexFunc(absent, func(r request) bool {
			return r.resource == metric.resource && (metric.container == "" || metric.container == r.container)
		})
		if i >= 0 {
			const message = "container %q of %s %q has no %s request, so its utilization cannot be measured"
			const help = "give the container a request, or the metric an averageValue"
			x.report(missingRequest, metric.at, help, message,
				absent[i].container, a.targetKind, a.targetName, metric.resource)
		}
	}
}
