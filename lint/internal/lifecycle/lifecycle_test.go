package lifecycle_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/lifecycle"
)

func parse(text string) *manifest.Object {
	return manifest.NewBatch(yamltext.NewText("", []byte(text))).Objects()[0]
}

var groups = map[string]string{
	"Kustomization": "kustomize.toolkit.fluxcd.io", "HelmRelease": "helm.toolkit.fluxcd.io",
	"Application": "argoproj.io", "ApplicationSet": "argoproj.io",
	"ResourceSet": "fluxcd.controlplane.io", "FluxInstance": "fluxcd.controlplane.io",
}

// unitOf makes the unit of a deployer, which is given as its kind and the rest of its fields. An empty one has none.
func unitOf(deployer string) *unit.Unit {
	u := &unit.Unit{}
	if kind, fields, _ := strings.Cut(deployer, " "); kind != "" {
		u.Deployer = parse(fmt.Sprintf("{apiVersion: %s/v1, kind: %s, %s}", groups[kind], kind, fields))
		u.Parent = &unit.Unit{}
		u.Apply.Mode = unit.ServerSide
	}
	return u
}

func annotated(annotations string) *manifest.Object {
	metadata := "{name: a, labels: {tier: web}, annotations: {" + annotations + "}}"
	return parse("{apiVersion: v1, kind: ConfigMap, metadata: " + metadata + "}")
}

// answers returns a letter for each reason that a controller gives:
// S for paused, C for not created, U for not updated, P for not pruned and O for orphaned.
func answers(u *unit.Unit, o *manifest.Object) (letters string) {
	c := lifecycle.Of(u)
	applied := lifecycle.Applied{Object: o, IsChartCRD: u.IsChartCRD(o)}
	reasons := []string{
		c.WhyPaused(), c.WhyNotCreated(o), c.WhyNotUpdated(o), c.WhyNotPruned(applied), c.WhyOrphaned(applied),
	}
	for i, reason := range reasons {
		if reason != "" {
			letters += string("SCUPO"[i])
		}
	}
	return letters
}

func TestControllers(t *testing.T) {
	const (
		pruning    = "Kustomization spec: {prune: true}"
		finalized  = "Application metadata: {finalizers: [resources-finalizer.argocd.argoproj.io/background]}"
		helmKeep   = "helm.sh/resource-policy: keep"
		fluxKeep   = "kustomize.toolkit.fluxcd.io/prune: Disabled"
		syncOption = "argocd.argoproj.io/sync-options: "
	)
	for upstream, cases := range map[string][]struct{ deployer, annotations, want string }{
		"kustomize-controller: apply": {
			{pruning, "", ""},
			{pruning, "kustomize.toolkit.fluxcd.io/ssa: IfNotPresent", "U"},
			{pruning, "kustomize.toolkit.fluxcd.io/ssa: Merge", ""},
		},
		"kustomize-controller: deleteObjects": {
			{pruning, fluxKeep, "PO"},
			{pruning, "kustomize.toolkit.fluxcd.io/reconcile: disabled", "CUPO"},
			{pruning, "kustomize.toolkit.fluxcd.io/ssa: ignore", "CUPO"},
			{pruning, helmKeep, ""},
		},
		"kustomize-controller: finalizerShouldDeleteResources": {
			{"Kustomization spec: {prune: false}", "", "PO"},
			{"Kustomization spec: {prune: '${PRUNE}'}", "", ""},
			{"Kustomization spec: {prune: false, deletionPolicy: Delete}", "", "P"},
			{"Kustomization spec: {prune: true, deletionPolicy: Orphan}", "", "O"},
			{"Kustomization spec: {prune: true, suspend: true}", "", "SO"},
		},
		"helm-controller: reconcileDelete, and Helm: filterManifestsToKeep": {
			{"HelmRelease spec: {}", fluxKeep, ""},
			{"HelmRelease spec: {}", helmKeep, "PO"},
			{"HelmRelease spec: {}", "helm.sh/hook: pre-upgrade", "PO"},
			{"HelmRelease spec: {}", "helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-succeeded", ""},
			{"HelmRelease spec: {suspend: true}", "", "SO"},
		},
		"Helm: releasingUpgrade": {
			{"HelmRelease spec: {}", "helm.sh/hook: pre-install", "CUPO"},
			{"HelmRelease spec: {}", "helm.sh/hook: 'post-install, post-upgrade'", "PO"},
		},
		"Argo CD: pruneObject and autoSync": {
			{finalized, "", ""},
			{finalized, syncOption + "'Replace=true, Prune=false'", "P"},
			{finalized, "argocd.argoproj.io/hook: PreSync", "P"},
			{finalized + ", spec: {syncPolicy: {syncOptions: [Prune=false]}}", "", "P"},
			{finalized + ", spec: {syncPolicy: {syncOptions: [Prune=false]}}", syncOption + "Prune=confirm", ""},
			{finalized + ", spec: {syncPolicy: {automated: {}}}", "", "P"},
			{finalized + ", spec: {syncPolicy: {automated: {prune: true}}}", "", ""},
			{finalized + ", spec: {syncPolicy: {automated: {enabled: false}}}", "", ""},
		},
		"Argo CD: CascadedDeletion and shouldBeDeleted": {
			{"Application spec: {}", "", "O"},
			{finalized, syncOption + "Delete=false", "O"},
			{finalized, helmKeep, "O"},
		},
		"Argo CD: the policies of applicationset/utils": {
			{"ApplicationSet spec: {}", "", ""},
			{"ApplicationSet spec: {syncPolicy: {applicationsSync: create-only}}", "", "UP"},
			{
				"ApplicationSet metadata: {finalizers: [a]}, spec: {syncPolicy: {applicationsSync: create-update}}",
				"", "PO",
			},
		},
		"Flux Operator's specification": {
			{"ResourceSet spec: {}", "fluxcd.controlplane.io/prune: disabled", "PO"},
			{"ResourceSet metadata: {annotations: {fluxcd.controlplane.io/reconcile: disabled}}", "", "S"},
			{"FluxInstance spec: {}", "", "O"},
		},
		"no deployer": {
			{"", "", ""},
			{"", fluxKeep, "PO"},
			{"", helmKeep, "PO"},
			{"", syncOption + "Prune=false", "PO"},
		},
	} {
		for _, c := range cases {
			if got := answers(unitOf(c.deployer), annotated(c.annotations)); got != c.want {
				t.Errorf("%s: %s with {%s} gives %q, want %q", upstream, c.deployer, c.annotations, got, c.want)
			}
		}
	}
}

// It follows applyCRDs of helm-controller.
func TestChartCRDs(t *testing.T) {
	for upgrade, want := range map[string]string{
		"crds: Skip":                "CUPO",
		"":                          "PO",
		"serverSideApply: disabled": "UPO",
		"serverSideApply: disabled, crds: CreateReplace": "PO",
	} {
		u := unitOf("HelmRelease spec: {upgrade: {" + upgrade + "}}")
		o := annotated("")
		u.ChartCRDs = map[*yamltext.Source]bool{o.Tree.Document.Source: true}
		if got := answers(u, o); got != want {
			t.Errorf("{%s} gives %q, want %q", upgrade, got, want)
		}
	}
}

// It follows RenderTemplateParams of Argo CD, which adds the finalizer.
func TestApplicationsOfASet(t *testing.T) {
	for policy, want := range map[string]string{"": "", "preserveResourcesOnDeletion: true": "O"} {
		u := unitOf("Application spec: {}")
		u.Parent = unitOf("ApplicationSet spec: {syncPolicy: {" + policy + "}}")
		if got := answers(u, annotated("")); got != want {
			t.Errorf("{%s} gives %q, want %q", policy, got, want)
		}
	}
}

func TestIgnoredFields(t *testing.T) {
	const respects = "syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}, "
	for deployer, want := range map[string]string{
		"Kustomization spec: {ignore: [{paths: [/a, /b]}]}":                                             "/a /b",
		"Kustomization spec: {ignore: [{paths: [/a], target: {kind: Config}}]}":                         "",
		"Kustomization spec: {ignore: [{paths: [/a], target: {kind: Con.*, labelSelector: tier=web}}]}": "/a",
		"Kustomization spec: {ignore: [{paths: [/a], target: {labelSelector: tier=db}}]}":               "",

		"Application spec: {ignoreDifferences: [{kind: ConfigMap, jsonPointers: [/a]}]}":                    "",
		"Application spec: {" + respects + "ignoreDifferences: [{kind: ConfigMap, jsonPointers: [/a]}]}":    "/a",
		"Application spec: {" + respects + "ignoreDifferences: [{kind: '*', name: b, jsonPointers: [/a]}]}": "",
	} {
		if got := strings.Join(lifecycle.Of(unitOf(deployer)).IgnoredFields(annotated("")), " "); got != want {
			t.Errorf("%s gives %q, want %q", deployer, got, want)
		}
	}
}

// It follows ReleaseTargetChanged of helm-controller.
func TestReinstalling(t *testing.T) {
	release := func(spec, chart string) *unit.Unit {
		u := unitOf("HelmRelease metadata: {name: db, namespace: shop}, spec: {" + spec + "}")
		u.ChartName = chart
		return u
	}
	for _, c := range []struct {
		spec, chart string
		want        bool
	}{
		{"releaseName: db, storageNamespace: shop", "old", false},
		{"releaseName: orders", "old", true},
		{"storageNamespace: helm", "old", true},
		{"", "new", true},
		{"", "", false},
		{"upgrade: {chartNameChangeStrategy: InPlaceUpdate}", "new", false},
	} {
		if got := lifecycle.WhyReinstalled(release("", "old"), release(c.spec, c.chart)); (got != "") != c.want {
			t.Errorf("{%s} with the chart %q gives %q", c.spec, c.chart, got)
		}
	}
}
