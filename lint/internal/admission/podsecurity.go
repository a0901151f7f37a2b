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
		Reason: "A Pod breaks the Pod Security level that its namespace enforces, " +
			"or a Namespace's Pod Security label is invalid.",
		Remedy: "Change the field that the message names, or the namespace's level.",
	}
	podWarned = &finding.Rule{
		Name: "admission/pod-security-warning", Severity: finding.Warning,
		Reason: "A workload's pods break the namespace's Pod Security level. " +
			"The workload is stored, and where the level is enforced its pods never start.",
		Remedy: "Change the field that the message names, or the namespace's level.",
	}
)

// PodSecurity applies the Pod Security Standards.
var PodSecurity = check.Family{
	Rules: []*finding.Rule{podRefused, podWarned},
	Needs: []check.Need{Verdict},
	Check: checkPodSecurity,
}

// defaultLevels returns the levels of a namespace without Pod Security labels.
func defaultLevels(s *check.Subject) api.Policy {
	privileged := api.LevelVersion{Level: api.LevelPrivileged, Version: api.LatestVersion()}
	enforced := privileged
	enforced.Level = cmp.Or(api.Level(s.Cluster.PodSecurity), api.LevelPrivileged)
	return api.Policy{Enforce: enforced, Audit: privileged, Warn: privileged}
}

var evaluatorOf = check.PerCluster(func(v *check.View) policy.Evaluator {
	emulated := api.MajorMinorVersion(1, int(v.Version))
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), &emulated)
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
	if !verdict.Decoded() || !s.Type.BuiltIn() {
		return
	}
	if !extractor.HasPodSpec(schema.GroupResource{Group: s.Group, Resource: s.Type.Plural}) {
		return
	}
	levels := levelsOf(s)
	isUnrestricted := levels.Enforce.Level == api.LevelPrivileged && levels.Warn.Level == api.LevelPrivileged
	if isUnrestricted || len(s.Templates()) == 0 {
		return
	}
	metadata, spec, err := extractor.ExtractPodSpec(verdict.Stored())
	if err != nil || spec == nil || isExemptUpdate(s) {
		return
	}
	if configurationOf(s.Cluster).mutates() && len(Dependents(s)) > 0 {
		// A mutating policy may give the pods what their template lacks.
		if made := verdict.Pod(); made != nil {
			metadata = &made.ObjectMeta
			spec = &made.Spec
		}
	}
	enforced := podViolations(s, levels.Enforce, metadata, spec)
	for _, v := range enforced {
		if s.Kind == "Pod" {
			v.report(s, podRefused, "violates", levels.Enforce)
		} else {
			v.report(s, podWarned, "its pods will be refused: would violate", levels.Enforce)
		}
	}
	for _, v := range podViolations(s, levels.Warn, metadata, spec) {
		if !slices.ContainsFunc(enforced, v.isSame) {
			v.report(s, podWarned, "would violate", levels.Warn)
		}
	}
}

// levelsOf returns the levels of the subject's namespace. It ignores a label whose value is a placeholder.
func levelsOf(s *check.Subject) api.Policy {
	labels, _ := s.Cluster.NamespaceLabels(s.StoredNamespace)
	for key, value := range labels {
		if s.IsOpaque(value) {
			delete(labels, key)
		}
	}
	levels, _ := api.PolicyToEvaluate(labels, defaultLevels(s)) // A bad label is reported on the Namespace.
	return levels
}

// isExemptUpdate reports whether the subject updates a Pod without changing an image. The server does not check that.
func isExemptUpdate(s *check.Subject) bool {
	return s.Kind == "Pod" && s.Previous() != nil && slices.Equal(images(s.Node), images(s.Previous().Node))
}

// checkLabels reports a Namespace's invalid Pod Security labels, unless its previous state had the same errors.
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

// podViolation is a failed check, with the node that it is about.
type podViolation struct {
	policy.CheckResult
	at *yaml.Node
	// absent is true if the fault is a missing field. The node is then the mapping that lacks it.
	absent bool
}

func (v podViolation) isSame(other podViolation) bool {
	return v.at == other.at && v.ForbiddenReason == other.ForbiddenReason
}

// report adds a finding whose message starts with prefix. It adds none if the faulty value has a placeholder, or if a
// missing field might still be added to an unfinished object.
func (v podViolation) report(s *check.Subject, rule *finding.Rule, prefix string, level api.LevelVersion) {
	if v.absent && s.Unfinished || !v.absent && s.CountOpaque(v.at) > 0 {
		return
	}
	result := policy.AggregateCheckResults([]policy.CheckResult{v.CheckResult})
	f := s.Finding(rule, v.at, "%s PodSecurity %q: %s", prefix, level.String(), result.ForbiddenDetail())
	s.Add(warnIfFixable(Verdict.Of(s), f))
}

// podViolations returns one entry for each failed check and each offender, which is the pod or a container. Upstream
// names offenders only in prose, so the pod is judged without its containers, and then with each container alone.
func podViolations(
	s *check.Subject, level api.LevelVersion, metadata *metav1.ObjectMeta, spec *corev1.PodSpec,
) (found []podViolation) {
	evaluator := evaluatorOf(s.Cluster)
	template := s.Templates()[0]
	isAllowed := func(r policy.CheckResult) bool { return r.Allowed }
	failures := func(spec *corev1.PodSpec) []policy.CheckResult {
		return slices.DeleteFunc(evaluator.EvaluatePod(level, metadata, spec), isAllowed)
	}
	if len(failures(spec)) == 0 {
		return nil
	}
	bare := *spec
	bare.InitContainers = nil
	bare.Containers = nil
	bare.EphemeralContainers = nil
	ofPod := failures(&bare)
	for _, result := range ofPod {
		found = append(found, locate(result, template.Spec, template.Metadata))
	}
	nodes := template.Containers()
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		alone := bare
		alone.Containers = []corev1.Container{container}
		at := template.Spec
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

// offendingFields maps the start of a check's reason to the keys of the fields that the check is about.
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
// One node is enough here. Kyverno's exclusions need every faulty field, so kyverno/podsecurity has its own search.
func locate(result policy.CheckResult, within, metadata *yaml.Node) podViolation {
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
		isNamed := strings.Contains(result.ForbiddenDetail, `"`+yamlnode.TextAt(volume, "name")+`"`)
		if isNamed && slices.Contains(keys, "volumes") {
			return podViolation{CheckResult: result, at: volume}
		}
	}
	return podViolation{
		CheckResult: result,
		at:          cmp.Or(at, yamlnode.Get(within, "securityContext"), within),
		absent:      at == nil,
	}
}
