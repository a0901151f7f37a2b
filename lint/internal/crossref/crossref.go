// Package crossref checks the references between objects.
//
// It keeps a few facts about each object, and compares them once all objects have been seen.
// It parses an object again only to report on it.
package crossref

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

var (
	missingObject  = finding.MissingObject
	wrongNamespace = &finding.Rule{
		Name: "ref/wrong-namespace", Severity: finding.Warning,
		Reason: "What an object names or selects is in the input, but in another namespace.",
		Remedy: "Put both in one namespace, or correct the namespace in the reference.",
	}
	missingKey = &finding.Rule{
		Name: "ref/missing-key", Severity: finding.Warning,
		Reason: "A pod asks for a key that the ConfigMap or Secret lacks, and so will not start, " +
			"or gets an empty folder for a subPath. " +
			"Or an ExternalSecret's template reads a key that none of its sources gives.",
		Remedy: "Correct the key, add it, or mark the reference optional.",
	}
	missingPort = &finding.Rule{
		Name: "ref/missing-port", Severity: finding.Warning,
		Reason: "A route, a Service, a policy, a monitor, a probe or a hook " +
			"names a port or a listener that its target lacks.",
		Remedy: "Correct the port's name or number.",
	}
	// EmptySelector is also reported for a policy that can match nothing.
	EmptySelector = &finding.Rule{
		Name: "ref/empty-selector", Severity: finding.Warning,
		Reason: "The selector of a Service, a PodDisruptionBudget, a NetworkPolicy, a PodMonitor or a ServiceMonitor " +
			"matches nothing, or a Gatekeeper constraint names a kind that cannot exist.",
		Remedy: "Make it match the labels of the pod template, not those of the workload. " +
			"A ServiceMonitor matches a Service's own labels.",
	}
	selectsJob = &finding.Rule{
		Name: "ref/selects-job", Severity: finding.Warning,
		Reason: "A Service selects the pods of a Job or a CronJob beside those that serve it, " +
			"so some requests fail while the job runs.",
		Remedy: "Give the serving pods a label that the job's pods lack, and select by it.",
	}
	missingRequest = &finding.Rule{
		Name: "ref/missing-request", Severity: finding.Warning,
		Reason: "An autoscaler measures utilization, " +
			"and a container of its target has no request to measure it against.",
		Remedy: "Give each container a request for that resource, or use an averageValue.",
	}
	duplicate = &finding.Rule{
		Name: "ref/duplicate-object", Severity: finding.Warning,
		Reason: "Two objects of one folder or kustomization have one kind, namespace and name, " +
			"so applying both keeps only the later.",
		Remedy: "Rename or remove one, or lint the two apart if they are for different clusters.",
	}
)

// Family checks references.
var Family = check.Family{
	Rules: []*finding.Rule{
		missingObject, wrongNamespace, missingKey, missingPort, EmptySelector, selectsJob,
		notAllowed, missingRequest, duplicate, hookOrder, finding.UnlistedFile,
	},
	Check: func(s *check.Subject) {
		checkProbePorts(s)
		checkMountedItems(s)
		checkTemplateKeys(s)
	},
	Record: func(s *check.Subject) { gather(s) },
	Finish: finish,
}

// finish examines only the final objects. A build might still rename or move any other, or add what it refers to.
func finish(c *check.Cluster, all *index.Complete) []finding.Finding {
	v := &inventory{all}
	faulty := slices.DeleteFunc(parallel.Map(all.Final, v.examine), func(x *examination) bool { return x == nil })
	dropRepeatsInBindings(faulty)
	v.sumUpAbsentKinds(faulty)
	// The items of a List share one document, which is parsed once for all of them.
	documents := group.By(faulty, func(x *examination) *index.Document { return x.entry.Document })
	return slices.Concat(parallel.Map(documents, func(objects []*examination) []finding.Finding {
		return findingsOf(c, objects)
	})...)
}

// findingsOf parses the document that some objects share, and turns their problems into findings on its nodes.
func findingsOf(c *check.Cluster, objects []*examination) (findings []finding.Finding) {
	tree := objects[0].entry.Document.Parse()
	for _, x := range objects {
		s := c.NewSubject(x.entry, tree.Objects[x.entry.Item])
		nodes := gather(s)
		for _, p := range x.problems {
			f := s.Finding(p.rule, nodes[p.at], "%s", p.message).WithHelp(p.help).WithFirstOccurrence(p.first)
			if p.within != nil {
				f = onAddress(c, x.entry, f, nodes[p.at].Value, *p.within)
			}
			findings = append(findings, f)
		}
	}
	return findings
}
