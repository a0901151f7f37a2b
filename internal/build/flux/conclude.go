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

// These findings rest on how Flux is installed, which any unit of the cluster may say, even the last.

func concludeKustomization(cluster *gitops.Cluster, o gitops.Object, findings []finding.Finding) []finding.Finding {
	return slices.Concat(withStrictSubstitution(cluster, o, findings), kustomizeController.checkSourceNamespace(cluster, o))
}

func concludeRelease(cluster *gitops.Cluster, o gitops.Object, findings []finding.Finding) []finding.Finding {
	return slices.Concat(withHookFaults(cluster, o, findings), helmController.checkSourceNamespace(cluster, o))
}

// withHookFaults makes an error of each fault that Flux has only from 2.9 on, or drops it, if the cluster's release of Flux is known.
func withHookFaults(cluster *gitops.Cluster, o gitops.Object, findings []finding.Finding) []finding.Finding {
	isOfHooks := func(f finding.Finding) bool { return strings.HasSuffix(f.Message(), onlyFrom29) }
	if !slices.ContainsFunc(findings, isOfHooks) {
		return findings
	}
	findings, all := slices.Clone(findings), helmController.installedFor(cluster, o)
	if _, isOld := allHave(func(i installation) bool { return i.predates(firstCombinedMinor) }, all); isOld {
		return slices.DeleteFunc(findings, isOfHooks)
	}
	installed, isNew := allHave(func(i installation) bool { return i.isAtLeast(firstCombinedMinor) }, all)
	for i, f := range findings {
		if isNew && isOfHooks(f) {
			findings[i] = f.WithRule(finding.GitOpsInvalid).Moved(noting("the Flux of %s is 2.9 or later", installed))
		}
	}
	return findings
}

// withStrictSubstitution makes an error of each undefined variable, if the cluster's Flux fails on it.
func withStrictSubstitution(cluster *gitops.Cluster, o gitops.Object, findings []finding.Finding) []finding.Finding {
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
			f = f.WithRule(finding.RefusedVariable).WithMessage(strings.TrimSuffix(f.Message(), whatReleasesDo) + "Flux fails the build")
			findings[i] = f.Moved(noting("the Flux of %s has strict substitution on", installed))
		}
	}
	return findings
}

// mayHaveMoreVariables reports whether a parent that was not built may define some, or something in the cluster may add to a holder.
func mayHaveMoreVariables(cluster *gitops.Cluster, o gitops.Object) bool {
	if o.Unit.Missing != unit.Nothing || mayGetByPatch(cluster, o, "postBuild") {
		return true
	}
	return slices.ContainsFunc(variablesOf(cluster, o).holders, func(holder *manifest.Object) bool {
		apply := holder.Annotation(deployer.FluxPrefix + "ssa")
		return strings.EqualFold(apply, "Merge") || strings.EqualFold(apply, "IfNotPresent") || isMergedInto(cluster, holder)
	})
}

var externalSecretKind = schema.GroupKind{Group: "external-secrets.io", Kind: "ExternalSecret"}

func isMergedInto(cluster *gitops.Cluster, holder *manifest.Object) bool {
	return holder.Is("", "Secret") && slices.ContainsFunc(cluster.AllMentioning(externalSecretKind, holder.Name()), func(o gitops.Object) bool {
		return cmp.Or(yamlnode.Text(o.Spec("target", "name")), o.Name()) == holder.Name()
	})
}

// checkSourceNamespace goes only by a Flux that the cluster deploys, since a patch is the usual way to set or lift a lockdown.
func (c controller) checkSourceNamespace(cluster *gitops.Cluster, o gitops.Object) []finding.Finding {
	at := yamlnode.Get(deployer.FluxSourceOf(o.Get("spec")), "namespace")
	own, other := o.Namespace(), yamlnode.Text(at)
	if own == "" || other == "" || own == other || o.IsUnfilled(own+other) || o.Unit.Missing == unit.TheBuild {
		return nil
	}
	installed, refuses := allHave(installation.refusesOtherNamespaces, c.deployedIn(cluster, o.Unit.Cluster))
	if !refuses {
		return nil
	}
	f := o.Invalid(at, "Flux refuses a source in another namespace than %q", own).WithHelp("give that namespace a source of its own")
	return []finding.Finding{f.Moved(noting("the Flux of %s runs with --no-cross-namespace-refs", installed))}
}

// noting adds a note that names the place of an installation.
func noting(format string, installed installation) func(finding.Location) finding.Location {
	return func(location finding.Location) finding.Location {
		installation := installed.location()
		return location.Via(installation.Note(fmt.Sprintf(format, installation)))
	}
}
