// Package admission reports what the server's admission plugins say of an object, with
// their code: the default plugins, Pod Security, the admission policies and the quotas.
package admission

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	psadmission "k8s.io/pod-security-admission/admission"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

var (
	podRefused = &finding.Rule{
		Name: "admission/pod-security", Severity: finding.Error,
		Reason: "A Pod breaks the Pod Security level that its namespace enforces, or a Namespace's Pod Security label is invalid.",
		Remedy: "Change the field that the message names, or the namespace's level.",
	}
	podWarned = &finding.Rule{
		Name: "admission/pod-security-warning", Severity: finding.Warning,
		Reason: "A workload's pods break the namespace's Pod Security level. The workload is stored, and where the level is enforced its pods never start.",
		Remedy: "Change the field that the message names, or the namespace's level.",
	}
)

// PodSecurity applies the Pod Security Standards.
var PodSecurity = check.Family{
	Rules: []*finding.Rule{podRefused, podWarned},
	Needs: []check.Need{Verdict},
	Check: checkPodSecurity,
}

func defaultLevels(s *check.Subject) api.Policy {
	open := api.LevelVersion{Level: api.LevelPrivileged, Version: api.LatestVersion()}
	enforced := open
	enforced.Level = cmp.Or(api.Level(s.Cluster.PodSecurity), api.LevelPrivileged)
	return api.Policy{Enforce: enforced, Audit: open, Warn: open}
}

var evaluatorOf = check.PerCluster(func(v *check.View) policy.Evaluator {
	release := api.MajorMinorVersion(1, int(v.Version))
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), &release)
	if err != nil {
		panic(err) // upstream's own checks are valid
	}
	return evaluator
})

func checkPodSecurity(s *check.Subject) {
	verdict := Verdict.Of(s)
	if s.Is("", "Namespace") {
		checkLabels(s)
	}
	var extractor psadmission.DefaultPodSpecExtractor
	if !verdict.Decoded() || !s.Type.BuiltIn() || !extractor.HasPodSpec(schema.GroupResource{Group: s.Group, Resource: s.Type.Plural}) {
		return
	}
	labels, _ := s.Cluster.NamespaceLabels(s.StoredNamespace)
	for key, value := range labels {
		if s.IsOpaque(value) {
			delete(labels, key)
		}
	}
	levels, _ := api.PolicyToEvaluate(labels, defaultLevels(s)) // a bad label is reported on the Namespace
	if levels.Enforce.Level == api.LevelPrivileged && levels.Warn.Level == api.LevelPrivileged || len(s.Templates()) == 0 {
		return
	}
	metadata, spec, err := extractor.ExtractPodSpec(verdict.Stored())
	if err != nil || spec == nil || s.Kind == "Pod" && s.Previous() != nil && slices.Equal(images(s.Node), images(s.Previous().Node)) {
		return // the server lets a Pod be updated unless an image changes
	}
	if setUpOf(s.Cluster).mutates() && len(Dependents(s)) > 0 {
		// A mutating policy may give the pods what their template lacks.
		if made := verdict.Pod(); made != nil {
			metadata, spec = &made.ObjectMeta, &made.Spec
		}
	}
	rule, wording := podRefused, "violates PodSecurity %q: %s"
	if s.Kind != "Pod" {
		rule, wording = podWarned, "its pods will be refused: would violate PodSecurity %q: %s"
	}
	enforced := violations(s, levels.Enforce, metadata, spec)
	report := func(v violation, rule *finding.Rule, wording string, level api.LevelVersion) {
		if v.absent && !s.Unfinished || !v.absent && s.CountOpaque(v.at) == 0 {
			result := policy.AggregateCheckResults([]policy.CheckResult{v.CheckResult})
			s.Add(unlessCurable(verdict, s.Finding(rule, v.at, wording, level.String(), result.ForbiddenDetail())))
		}
	}
	for _, v := range enforced {
		report(v, rule, wording, levels.Enforce)
	}
	for _, v := range violations(s, levels.Warn, metadata, spec) {
		if !slices.ContainsFunc(enforced, func(e violation) bool { return e.at == v.at && e.ForbiddenReason == v.ForbiddenReason }) {
			report(v, podWarned, "would violate PodSecurity %q: %s", levels.Warn)
		}
	}
}

func checkLabels(s *check.Subject) {
	_, errs := api.PolicyToEvaluate(s.Labels(), defaultLevels(s))
	if len(errs) > 0 && s.Previous() != nil {
		if _, before := api.PolicyToEvaluate(s.Previous().Labels(), defaultLevels(s)); reflect.DeepEqual(before, errs) {
			return
		}
	}
	s.ReportErrors(podRefused, errs)
}

func images(object *yaml.Node) (names []string) {
	for _, container := range (pods.Template{Spec: yamlnode.Get(object, "spec")}).Containers() {
		names = append(names, yamlnode.TextAt(container.Node, "image"))
	}
	return names
}

type violation struct {
	policy.CheckResult
	at *yaml.Node
	// absent says that the fault is a field that at lacks.
	absent bool
}

// violations has one entry for each check and each offender. Upstream names
// offenders only in prose, so the pod is judged without containers and then with each alone.
func violations(s *check.Subject, level api.LevelVersion, metadata *metav1.ObjectMeta, spec *corev1.PodSpec) (found []violation) {
	evaluator, template := evaluatorOf(s.Cluster), s.Templates()[0]
	failures := func(spec *corev1.PodSpec) []policy.CheckResult {
		return slices.DeleteFunc(evaluator.EvaluatePod(level, metadata, spec), func(r policy.CheckResult) bool { return r.Allowed })
	}
	if len(failures(spec)) == 0 {
		return nil
	}
	bare := *spec
	bare.InitContainers, bare.Containers, bare.EphemeralContainers = nil, nil, nil
	ofPod := failures(&bare)
	for _, result := range ofPod {
		found = append(found, locate(result, template.Spec, template.Metadata))
	}
	nodes := template.Containers()
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		alone, at := bare, template.Spec
		alone.Containers = []corev1.Container{container}
		if i := slices.IndexFunc(nodes, func(c pods.Container) bool { return c.Name() == container.Name }); i >= 0 {
			at = nodes[i].Node
		}
		for _, result := range failures(&alone) {
			if !slices.Contains(ofPod, result) {
				found = append(found, locate(result, at, nil))
			}
		}
	}
	return found
}

// offendingFields has, by the start of a check's reason, the fields that it is about.
var offendingFields = map[string][]string{
	"allowPrivilegeEscalation":  {"allowPrivilegeEscalation"},
	"forbidden AppArmor":        {"appArmorProfile", "annotations"},
	"forbidden sysctls":         {"sysctls"},
	"host namespaces":           {"hostNetwork", "hostPID", "hostIPC"},
	"hostPath":                  {"hostPath"},
	"hostPort":                  {"hostPort"},
	"hostProcess":               {"hostProcess"},
	"non-default capabilities":  {"add"},
	"privileged":                {"privileged"},
	"probe or lifecycle host":   {"host"},
	"procMount":                 {"procMount"},
	"restricted volume types":   {"volumes"},
	"runAsNonRoot":              {"runAsNonRoot"},
	"runAsUser":                 {"runAsUser"},
	"seLinuxOptions":            {"seLinuxOptions"},
	"seccompProfile":            {"seccompProfile"},
	"unrestricted capabilities": {"capabilities"},
}

// locate finds the field of a container or a pod spec that a check is about, or where it is missing.
func locate(result policy.CheckResult, within, metadata *yaml.Node) violation {
	var keys []string
	for reason, fields := range offendingFields {
		if strings.HasPrefix(result.ForbiddenReason, reason) {
			keys = fields
		}
	}
	var at *yaml.Node
	for _, root := range []*yaml.Node{within, metadata} {
		yamlnode.Walk(root, func(key string, n *yaml.Node) bool {
			harmless := strings.HasPrefix(key, "host") && (yamlnode.Text(n) == "false" || yamlnode.Text(n) == "0")
			if at == nil && slices.Contains(keys, key) && !harmless {
				at = n
			}
			return at == nil && !slices.Contains(pods.ContainerLists, key)
		})
	}
	for _, volume := range yamlnode.Items(at) {
		if strings.Contains(result.ForbiddenDetail, `"`+yamlnode.TextAt(volume, "name")+`"`) && slices.Contains(keys, "volumes") {
			return violation{CheckResult: result, at: volume}
		}
	}
	return violation{result, cmp.Or(at, yamlnode.Get(within, "securityContext"), within), at == nil}
}
