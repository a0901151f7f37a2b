package crossref

import (
	"fmt"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
)

type inventory struct {
	objects  index[*facts]
	provided index[provision]
	// pods has all pod templates, and jobs those of Jobs and CronJobs.
	pods, jobs index[*labelled]
	services   func() index[*labelled]
	// populated has the namespaces that the input makes or puts objects in.
	populated map[string]bool
	// twins has the earlier object with the same identity.
	twins map[*facts]*facts
	doubts
}

func newInventory(judged, known []*facts) *inventory {
	v := &inventory{
		objects: make(index[*facts], len(judged)), provided: index[provision]{}, pods: index[*labelled]{}, jobs: index[*labelled]{},
		populated: map[string]bool{metav1.NamespaceDefault: true}, twins: map[*facts]*facts{},
	}
	all := slices.Concat(judged, known)
	// The two halves fill different fields.
	parallel.Do(func() {
		for _, f := range all {
			v.objects.add(f.kind.Kind, f.name, f.namespace, f)
			v.objects.add(f.kind.Kind, everything, f.namespace, f)
		}
		v.findTwins(judged)
	}, func() {
		for _, f := range judged {
			v.populate(f)
		}
		for _, f := range all {
			v.addProvisionsAndPods(f)
		}
	})
	v.services = sync.OnceValue(v.indexServices)
	return v
}

func (v *inventory) addProvisionsAndPods(f *facts) {
	for _, p := range f.provides {
		v.provided.add(p.kind, p.name, p.namespace, p)
		if p.kind == anyKind {
			v.provided.add(anyKind, everything, p.namespace, p)
		}
	}
	for _, p := range f.pods {
		addLabelled(v.pods, &labelled{p, f})
		if f.isJob() {
			addLabelled(v.jobs, &labelled{p, f})
		}
	}
}

func (v *inventory) populate(f *facts) {
	switch {
	case f.kind == reftable.Namespace:
		v.populated[f.name] = true
	case f.kind.Group != rbacGroup: // RBAC objects are often put into namespaces that belong to others
		v.populated[f.namespace] = true
	}
}

type problem struct {
	rule          *finding.Rule
	at            mark
	message, help string
	// absent is the kind and name of what is not in the input.
	absent [2]string
}

func (v *inventory) examine(f *facts) (problems []problem) {
	if twin := v.twins[f]; twin != nil && !v.areAlternatives(f, twin) {
		help := "the first is in " + twin.source
		if twin.source == f.source {
			help = "the first is earlier in the same input"
		}
		problems = append(problems, problem{rule: duplicate, at: nameMark, message: fmt.Sprintf("%s %q is defined twice", f.kind.Kind, f.name), help: help})
	}
	said := map[string]bool{}
	for _, n := range f.needs {
		// Ten variables from one absent Secret are one fault.
		for _, p := range v.examineNeed(f, n) {
			if !said[p.message] {
				said[p.message], problems = true, append(problems, p)
			}
		}
	}
	if f.selector != nil {
		problems = append(problems, v.examineSelector(f)...)
	}
	if f.monitor != nil {
		problems = append(problems, v.examineMonitor(f)...)
	}
	if f.autoscaler != nil {
		problems = append(problems, v.examineAutoscaler(f)...)
	}
	return problems
}
