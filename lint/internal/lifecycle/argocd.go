package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// application follows pruneObject, autoSync and finalizeApplicationDeletion of Argo CD.
type application struct{ baseController }

func (a application) WhyPaused() string {
	const key = "argocd.argoproj.io/skip-reconcile"
	return a.reasonIfDeployer(a.unit.Deployer.Annotation(key) == "true", "has "+key)
}

// IgnoredFields needs the option RespectIgnoreDifferences. Without it, ignoreDifferences only keeps a change from
// starting a sync, and any later sync applies the change.
func (a application) IgnoredFields(o *manifest.Object) (pointers []string) {
	if !slices.Contains(a.syncOptions(), "RespectIgnoreDifferences=true") {
		return nil
	}
	for _, rule := range yamlnode.Items(yamlnode.Get(a.spec, "ignoreDifferences")) {
		if deployer.ArgoRuleMatches(rule, o, a.unit.Namespace) {
			pointers = append(pointers, yamlnode.Texts(yamlnode.Get(rule, "jsonPointers"))...)
		}
	}
	return pointers
}

// WhyNotPruned assumes that an Application which is synced by hand is synced with pruning.
func (a application) WhyNotPruned(o Applied) string {
	automated := yamlnode.Get(a.spec, "syncPolicy", "automated")
	isAutomated := yamlnode.IsMapping(automated) && yamlnode.TextAt(automated, "enabled") != "false"
	prunes := yamlnode.IsTrue(yamlnode.Get(automated, "prune"))
	return cmp.Or(
		a.optionIsFalse(o.Object, "Prune"),
		reasonIf(hook.SyncOf(o.Object).IsHook && !isDeletedOnSuccess(o.Object), "Argo CD does not prune a hook"),
		a.reasonIfDeployer(isAutomated && !prunes, "lacks automated.prune, so only a sync by hand prunes it"),
	)
}

func (a application) WhyOrphaned(o Applied) string {
	return cmp.Or(
		a.reasonIfDeployer(!a.cascades(), "lacks the finalizer "+resourcesFinalizer),
		a.optionIsFalse(o.Object, "Delete"),
		keptByPolicy(o.Object),
		reasonIf(o.GroupKind() == manifest.CRDKind, "Argo CD deletes no CRD with its Application"),
	)
}

const resourcesFinalizer = "resources-finalizer.argocd.argoproj.io"

// cascades reports whether the Application has the finalizer that deletes its objects with it.
// An ApplicationSet adds that finalizer to each Application whose template has none.
func (a application) cascades() bool {
	finalizers := finalizersOf(a.unit.Deployer)
	if set := a.unit.Parent.Deployer; len(finalizers) == 0 && set != nil && set.GroupKind() == deployer.ApplicationSet {
		return !yamlnode.IsTrue(set.Get("spec", "syncPolicy", "preserveResourcesOnDeletion"))
	}
	return slices.ContainsFunc(finalizers, func(finalizer string) bool {
		name, _, _ := strings.Cut(finalizer, "/") // the rest says foreground or background
		return name == resourcesFinalizer
	})
}

func finalizersOf(o *manifest.Object) []string {
	return yamlnode.Texts(o.Get("metadata", "finalizers"))
}

func (a application) syncOptions() []string {
	return yamlnode.Texts(yamlnode.Get(a.spec, "syncPolicy", "syncOptions"))
}

// optionIsFalse returns a reason if a sync option is false. The object's own option wins over the Application's.
func (a application) optionIsFalse(o *manifest.Object, name string) string {
	if argoOption(o, name) != "" {
		return argoOptionIsFalse(o, name)
	}
	return a.reasonIfDeployer(slices.Contains(a.syncOptions(), name+"=false"), "has the sync option "+name+"=false")
}

func argoOptionIsFalse(o *manifest.Object, name string) string {
	return reasonIf(argoOption(o, name) == "false", "it has the sync option "+name+"=false")
}

// argoOption returns the value of a sync option in an object's annotation.
func argoOption(o *manifest.Object, name string) string {
	for _, option := range hook.SplitList(o.Annotation(deployer.ArgoSyncOptions)) {
		if value, isNamed := strings.CutPrefix(option, name+"="); isNamed {
			return value
		}
	}
	return ""
}

// applicationSet follows the set's own policy, which Argo CD honours unless its controller is given a policy.
type applicationSet struct{ baseController }

func (s applicationSet) WhyNotUpdated(*manifest.Object) string {
	return s.policyIn("create-only", "create-delete")
}

func (s applicationSet) WhyNotPruned(Applied) string {
	return s.policyIn("create-only", "create-update")
}

// WhyOrphaned needs a finalizer on the set. Without one, Kubernetes garbage-collects the set's Applications before
// the controller can release them.
func (s applicationSet) WhyOrphaned(o Applied) string {
	return reasonIf(len(finalizersOf(s.unit.Deployer)) > 0, s.WhyNotPruned(o))
}

func (s applicationSet) policyIn(policies ...string) string {
	policy := yamlnode.TextAt(s.spec, "syncPolicy", "applicationsSync")
	return s.reasonIfDeployer(slices.Contains(policies, policy), "has applicationsSync: "+policy)
}
