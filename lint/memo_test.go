package lint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/slipway-krm/slipway/internal/base/aging"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

// spell returns a text for each combination of the alternatives between « and », which ¦ separates.
func spell(pattern string) []string {
	head, rest, found := strings.Cut(pattern, "«")
	if !found {
		return []string{pattern}
	}
	choices, tail, _ := strings.Cut(rest, "»")
	var texts []string
	for choice := range strings.SplitSeq(choices, "¦") {
		texts = append(texts, spell(head+choice+tail)...)
	}
	return texts
}

const (
	ovens = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
metadata: {name: ovens.example.com, labels: {a: «b¦c¦-»}},
spec: {group: example.com, scope: «Namespaced¦Cluster», names: {kind: Oven, plural: ovens},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object,
    properties: {heat: {type: «integer¦string¦integer, x-kubernetes-validations: [{rule: self > oldSelf}]»}}}}}]}}`
	policies = "apiVersion: admissionregistration.k8s.io/v1, kind: "
	anything = `matchConstraints: {resourceRules: [
  {apiGroups: ["*"], apiVersions: ["*"], operations: [«CREATE¦UPDATE»], resources: [pods, deployments]}]}`
)

// patterns are objects, and the objects that those consult.
var patterns = []string{
	`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web«¦, namespace: shop»},
spec: {replicas: «1¦3», selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}},
spec: {«¦priorityClassName: high, »
containers: [{name: «a¦"${NAME}"», image: "a:1", resources: {limits: {cpu: 2}}}]}}}}`,
	`{apiVersion: v1, kind: Pod, metadata: {name: lone},
spec: {«¦hostPID: true, ¦priority: 5, priorityClassName: high, »serviceAccountName: app,
volumes: [{name: a, secret: {secretName: keys}}], containers: [{name: a, image: "a:1"}]}}`,
	`{apiVersion: v1, kind: Service, metadata: {name: web},
spec: {selector: {app: «web¦wbe»}, ports: [{port: «80¦0»}]}}`,
	`{apiVersion: v1, kind: ConfigMap, metadata: {name: limits«¦, annotations: {helm.sh/hook: test}»},
immutable: true, data: {most: "«1¦9»"}}`,
	`{apiVersion: example.com/v1, kind: «Oven¦Ovne», metadata: {name: a}, heat: «200¦hot»}`,
	`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: a},
rules: [{apiGroups: [example.com], resources: [oven], verbs: [get]}]}`,
	ovens,
	`{apiVersion: v1, kind: Namespace,
metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: «privileged¦baseline¦restricted»}}}`,
	`{apiVersion: v1, kind: LimitRange, metadata: {name: a«¦, namespace: shop»},
spec: {limits: [{type: Container, max: {cpu: «1¦4»}}]}}`,
	`{apiVersion: v1, kind: ResourceQuota, metadata: {name: a, namespace: shop},
spec: {hard: {pods: «1¦3¦9», services: 1}}, status: {used: {services: 1}}}`,
	`{apiVersion: v1, kind: ServiceAccount,
metadata: {name: app«¦, annotations: {kubernetes.io/enforce-mountable-secrets: "true"}»}}`,
	`{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: «high¦hihg»}, value: «5¦6»}`,
	`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a},
spec: {minAvailable: «1¦3», selector: {matchLabels: {app: web}}}}`,
	`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a},
spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: «web¦other»}}}`,
	"{" + policies + `ValidatingAdmissionPolicy, metadata: {name: a},
spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, ` + anything + `,
validations: [{expression: "«params.data.most == '9'¦has(namespaceObject.metadata.labels.team)»"}]}}
---
{` + policies + `ValidatingAdmissionPolicyBinding, metadata: {name: a},
spec: {policyName: a, validationActions: [«Deny¦Warn»], paramRef: {name: limits, parameterNotFoundAction: Deny}}}`,
	`{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: a},
spec: {topology: {class: a, version: v1.34.0, variables: [{name: size, value: 3}]}}}`,
	`{apiVersion: cluster.x-k8s.io/v1beta1, kind: ClusterClass, metadata: {name: a},
spec: {variables: [{name: size, required: true,
schema: {openAPIV3Schema: {type: «string¦integer¦integer, x-kubernetes-validations: [{rule: self > oldSelf}]»}}}]}}`,
}

// draft is a unit before it is made. Its texts are by the index of their pattern.
type draft struct {
	unit.Placement
	file, lead   string
	placeholders bool
	missing      unit.Missing
	texts        map[int]string
}

func (d draft) unit() *unit.Unit {
	text := d.lead
	for _, i := range slices.Sorted(maps.Keys(d.texts)) {
		text += "---\n" + d.texts[i] + "\n"
	}
	sources := []*yamltext.Source{yamltext.NewText(d.file, []byte(text))}
	built := unit.Built{Sources: sources, HasPlaceholders: d.placeholders, Missing: d.missing}
	return &unit.Unit{Placement: d.Placement, Built: built}
}

func unitsOf(drafts ...draft) (units []*unit.Unit) {
	for _, d := range drafts {
		units = append(units, d.unit())
	}
	return units
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (d draft) edited(random *rand.Rand) draft {
	d.texts = maps.Clone(d.texts)
	switch i := random.IntN(len(patterns)); random.IntN(16) {
	case 0:
		d.Cluster = oneOf(random, "", "prod")
	case 1:
		d.Namespace = oneOf(random, "", "shop", "shop", "other")
	case 2:
		d.Apply = unit.ApplyOptions{
			Mode:      oneOf(random, unit.UnknownMode, unit.ServerSide),
			Recreates: random.IntN(3) == 0,
		}
	case 3:
		d.file = oneOf(random, d.Name+".yaml", "cluster-template.yaml")
		d.lead = oneOf(random, "", "# moved\n\n")
	case 4:
		d.placeholders = random.IntN(2) == 0
		d.missing = oneOf(random, unit.Nothing, unit.Nothing, unit.SomeObjects, unit.TheBuild)
	case 5, 6, 7, 8:
		delete(d.texts, i)
	default:
		d.texts[i] = oneOf(random, spell(patterns[i])...)
	}
	return d
}

// transcript has all that the settle stage is given, in an order that does not depend on chance.
func transcript(t *testing.T, linter *Linter, job stage.Job) (lines []string) {
	t.Helper()
	defer linter.Stage().Sweep(aging.Start())
	judgement, err := linter.Stage().Judge(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	for i, outcome := range judgement.Outcomes {
		lines = append(lines, fmt.Sprint(i, outcome.Unchecked, outcome.CutShort))
		if change := outcome.Change; change != nil {
			line := fmt.Sprintf("%d %s %s %s %t", i, change.Action, change.Resource, change.Fields, change.Recreated)
			lines = append(lines, line)
		}
		for _, f := range slices.Concat(outcome.Findings, outcome.Notices) {
			at := f.NodeLocation()
			document := at.Span.Document
			if document != nil && outcome.Unit != nil && document.Source != outcome.Unit.Sources[0] {
				t.Errorf("%q is in a source of another unit or run", f.Message())
			}
			where := fmt.Sprint(i, " ", at.File, ":", at.Span.Line, at.Span.Column, at.Path)
			lines = append(lines, where+f.Rule().Name+f.Message()+f.Help())
		}
	}
	slices.Sort(lines)
	return append(lines, fmt.Sprint(judgement.Counts))
}

// unmemoised hides the text from the memo, as rendering does.
func unmemoised(job stage.Job) stage.Job {
	job.Clusters = slices.Clone(job.Clusters)
	for i, cluster := range job.Clusters {
		documents := cluster.Documents.Map(func(_ int, tree *manifest.Parsed) *manifest.Parsed { return tree })
		job.Clusters[i] = &unit.Cluster{Units: cluster.Units, Documents: documents}
	}
	return job
}

func newLinter(t *testing.T) *Linter {
	t.Helper()
	rules := map[string]Severity{"practice/replicas-with-autoscaler": Warning}
	linter, err := New(Config{NoCatalog: true, Rules: rules})
	if err != nil {
		t.Fatal(err)
	}
	return linter
}

func TestAWarmEngineEqualsAColdOne(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		warm := newLinter(t)
		// The last draft is what exists.
		drafts := make([]draft, 3)
		for i := range drafts {
			drafts[i] = draft{
				Placement: unit.Placement{Name: fmt.Sprint("unit", i), Namespace: "shop"},
				file:      "all.yaml",
				texts:     map[int]string{},
			}
			for range []int{40, 20, 2}[i] {
				drafts[i] = drafts[i].edited(random)
			}
		}
		for step := range 40 {
			before := slices.Clone(drafts)
			i := oneOf(random, 0, 0, 0, 1, 1, 2)
			drafts[i] = drafts[i].edited(random)
			job := stage.Job{
				Clusters: unit.Clusters(unitsOf(drafts[:2]...)),
				Existing: unitsOf(drafts[2]),
				Previous: oneOf(random, nil, unitsOf(before[:2]...)),
				Plan:     random.IntN(2) == 0,
			}
			got := transcript(t, warm, job)
			want := transcript(t, newLinter(t), unmemoised(job))
			if !slices.Equal(got, want) {
				const format = "seed %d, step %d: got\n%s\nwant\n%s"
				t.Fatalf(format, seed, step, strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		}
	}
}

func TestAnUnchangedObjectGetsTheVerdictOfAnUpdate(t *testing.T) {
	const deployment, oven = 0, 4
	warm, cold := newLinter(t), newLinter(t)
	for i, pattern := range patterns {
		for _, text := range spell(pattern) {
			d := draft{texts: map[int]string{
				deployment: spell(patterns[deployment])[0],
				oven:       spell(patterns[oven])[0],
			}}
			d.Namespace = "shop"
			d.texts[i] = text
			job := stage.Job{Clusters: unit.Clusters(unitsOf(d)), Previous: unitsOf(d), Plan: true}
			if got, want := transcript(t, warm, job), transcript(t, cold, unmemoised(job)); !slices.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", text, got, want)
			}
		}
	}
}

// watched returns a function that runs a job on one linter, and lists the kinds of the objects that were judged.
func watched(t *testing.T) func(stage.Job) string {
	var (
		adding sync.Mutex
		kinds  []string
	)
	linter := newLinter(t)
	linter.engine.Families = append(linter.engine.Families, check.Family{Check: func(s *check.Subject) {
		adding.Lock()
		defer adding.Unlock()
		kinds = append(kinds, s.Kind)
	}})
	return func(job stage.Job) string {
		kinds = nil
		transcript(t, linter, job)
		slices.Sort(kinds)
		return strings.Join(kinds, " ")
	}
}

func TestOnlyWhatAChangeTouchesIsJudgedAgain(t *testing.T) {
	const deployment, service, crd, namespace = 0, 2, 6, 7
	base := draft{Placement: unit.Placement{Name: "shop", Namespace: "shop"}, texts: map[int]string{}}
	for _, i := range []int{deployment, service, crd, namespace} {
		base.texts[i] = spell(patterns[i])[0]
	}
	with := func(pattern, choice int) draft {
		changed := base
		changed.texts = maps.Clone(base.texts)
		changed.texts[pattern] = spell(patterns[pattern])[choice]
		return changed
	}
	judged := watched(t)
	for _, c := range []struct {
		name              string
		current, previous []*unit.Unit
		want              string
	}{
		{"three overlays", unitsOf(base, base, base), nil, "CustomResourceDefinition Deployment Namespace Service"},
		{"an update of itself", unitsOf(base), unitsOf(base), ""},
		{"a changed object", unitsOf(with(service, 2)), unitsOf(base), "Service"},
		{"a changed Namespace", unitsOf(with(namespace, 1)), nil, "Deployment Namespace"},
		{"the first state again", unitsOf(base), nil, ""},
	} {
		job := stage.Job{Clusters: unit.Clusters(c.current), Previous: c.previous, Plan: true}
		if got := judged(job); got != c.want {
			t.Errorf("%s: judged %q, want %q", c.name, got, c.want)
		}
	}
	for i := range 20 {
		other := draft{lead: fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: other-%d}}\n", i)}
		judged(stage.Job{Clusters: unit.Clusters(unitsOf(other))})
	}
	if got := judged(stage.Job{Clusters: unit.Clusters(unitsOf(base))}); len(strings.Fields(got)) != len(base.texts) {
		t.Errorf("after many runs without them, judged only %q again", got)
	}
}

func TestLintKeepsNoHoldOnTheCallersText(t *testing.T) {
	linter := newLinter(t)
	crd := spell(ovens)[0]
	text := []byte(crd)
	if _, err := linter.Lint("a.yaml", text); err != nil {
		t.Fatal(err)
	}
	clear(text)
	const oven = "{apiVersion: example.com/v1, kind: Oven, metadata: {name: a}, heat: hot}"
	report, err := linter.Lint("b.yaml", []byte(crd+"\n---\n"+oven))
	if err != nil || len(report.Findings) != 1 || report.Findings[0].Rule != "schema/wrong-type" {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestACancelledRunStopsBetweenDocuments(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	const documents = 10_000
	many := draft{lead: strings.Repeat("---\n"+spell(patterns[2])[0]+"\n", documents)}
	var count atomic.Int32
	job := stage.Job{Clusters: unit.Clusters(unitsOf(many)), Done: func() {
		count.Add(1)
		cancel()
	}}
	if _, err := newLinter(t).Stage().Judge(ctx, job); !errors.Is(err, context.Canceled) || count.Load() == documents {
		t.Errorf("got %v after %d documents", err, count.Load())
	}
}
