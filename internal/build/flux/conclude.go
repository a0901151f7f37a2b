package flux

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// The findings in this file depend on how Flux is installed. Any unit of the cluster may install it, even the last.

func concludeKustomization(cluster *gitops.Cluster, o gitops.Object, findings []finding.Finding) []finding.Finding {
	findings = concludeUndefined(cluster, o, findings)
	return slices.Concat(findings, kustomizeController.checkSourceNamespace(cluster, o))
}

func concludeRelease(cluster *gitops.Cluster, o gitops.Object, findings []finding.Finding) []finding.Finding {
	findings = concludeHookErrors(cluster, o, findings)
	return slices.Concat(findings, helmController.checkSourceNamespace(cluster, o))
}

// concludeHookErrors decides on the findings that apply only from Flux 2.9 on. It makes them errors if the cluster's
// Flux is known to be that new, and drops them if it is known to be older.
func concludeHookErrors(cluster *gitops.Cluster, o gitops.Object, findings []finding.Finding) []finding.Finding {
	isOfHooks := func(f finding.Finding) bool { return strings.HasSuffix(f.Message(), onlyFrom29) }
	if !slices.ContainsFunc(findings, isOfHooks) {
		return findings
	}
	findings = slices.Clone(findings)
	all := helmController.installedFor(cluster, o)
	if _, isOld := allHave(func(i installation) bool { return i.predates(firstCombinedMinor) }, all); isOld {
		return slices.DeleteFunc(findings, isOfHooks)
	}
	installed, isNew := allHave(func(i installation) bool { return i.isAtLeast(firstCombinedMinor) }, all)
	for i, f := range findings {
		if isNew && isOfHooks(f) {
			note := installationNote("the Flux of %s is 2.9 or later", installed)
			findings[i] = f.WithRule(finding.GitOpsInvalid).Moved(note)
		}
	}
	return findings
}

// concludeUndefined makes an error of each undefined variable, if the cluster's Flux fails the build for it.
func concludeUndefined(cluster *gitops.Cluster, o gitops.Object, findings []finding.Finding) []finding.Finding {
	isUndefined := func(f finding.Finding) bool { return f.Rule() == finding.UndefinedVariable }
	if !slices.ContainsFunc(findings, isUndefined) {
		return findings
	}
	installed, isStrict := allHave(installation.isStrict, kustomizeController.installedFor(cluster, o))
	if !isStrict || mayHaveMoreVariables(cluster, o) {
		return findings
	}
	findings = slices.Clone(findings)
	for i, f := range findings {
		if isUndefined(f) {
			message := strings.TrimSuffix(f.Message(), dependsOnVersion) + "Flux fails the build"
			f = f.WithRule(finding.RefusedVariable).WithMessage(message)
			findings[i] = f.Moved(installationNote("the Flux of %s has strict substitution on", installed))
		}
	}
	return findings
}

// mayHaveMoreVariables reports whether a Kustomization may get variables that Slipway does not see: from a parent
// that was not built, or from something in the cluster that adds keys to one of its ConfigMaps or Secrets.
func mayHaveMoreVariables(cluster *gitops.Cluster, o gitops.Object) bool {
	if o.Unit.Missing != unit.Nothing || mayGetByPatch(cluster, o, "postBuild") {
		return true
	}
	return slices.ContainsFunc(variablesOf(cluster, o).holders, func(holder *manifest.Object) bool {
		apply := holder.Annotation(deployer.FluxPrefix + "ssa")
		keepsOtherKeys := strings.EqualFold(apply, "Merge") || strings.EqualFold(apply, "IfNotPresent")
		return keepsOtherKeys || isExternalSecretTarget(cluster, holder)
	})
}

var externalSecretKind = schema.GroupKind{Group: "external-secrets.io", Kind: "ExternalSecret"}

// isExternalSecretTarget reports whether an ExternalSecret writes into an object.
func isExternalSecretTarget(cluster *gitops.Cluster, holder *manifest.Object) bool {
	if !holder.Is("", "Secret") {
		return false
	}
	return slices.ContainsFunc(cluster.AllMentioning(externalSecretKind, holder.Name()), func(o gitops.Object) bool {
		return cmp.Or(yamlnode.Text(o.Spec("target", "name")), o.Name()) == holder.Name()
	})
}

// checkSourceNamespace reports a source in another namespace, if Flux runs with --no-cross-namespace-refs.
// It trusts only a Flux that the cluster deploys, since that flag is usually set or removed by a patch.
func (c controller) checkSourceNamespace(cluster *gitops.Cluster, o gitops.Object) []finding.Finding {
	at := yamlnode.Get(deployer.FluxSourceOf(o.Get("spec")), "namespace")
	own := o.Namespace()
	other := yamlnode.Text(at)
	if own == "" || other == "" || own == other || o.HasPlaceholder(own+other) || o.Unit.Missing == unit.TheBuild {
		return nil
	}
	installed, refuses := allHave(installation.refusesOtherNamespaces, c.deployedIn(cluster, o.Unit.Cluster))
	if !refuses {
		return nil
	}
	f := o.Invalid(at, "Flux refuses a source in another namespace than %q", own)
	f = f.WithHelp("give that namespace a source of its own")
	return []finding.Finding{f.Moved(installationNote("the Flux of %s runs with --no-cross-namespace-refs", installed))}
}

// installationNote returns a function that adds a note to a location. The format's %s is where Flux is installed.
func installationNote(format string, installed installation) func(finding.Location) finding.Location {
	return func(location finding.Location) finding.Location {
		at := installed.location()
		return location.WithNotes(at.Note(fmt.Sprintf(format, at)))
	}
}
