package practice

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

var containerAdvice = []*advice{
	{container: invalidImage, Rule: finding.Rule{
		Name: "practice/invalid-image", Severity: finding.Warning,
		Reason: "The server stores any text as an image, but no node can pull this one.",
		Remedy: "Write NAME[:TAG][@DIGEST], with the name in lower case.",
	}},
	{container: tinyMemory, Rule: finding.Rule{
		Name: "practice/tiny-memory", Severity: finding.Warning,
		Reason: "Memory without a unit is in bytes, and with m in thousandths of a byte.",
		Remedy: "Add the unit, as in 512Mi.",
	}},
	{container: variableOrder, Rule: finding.Rule{
		Name: "practice/variable-order", Severity: finding.Warning,
		Reason: "$(NAME) in a variable expands only those defined above it, and otherwise stays as written.",
		Remedy: "Move the variable that is referred to up.",
	}},
	{container: unpinnedImage, Rule: finding.Rule{
		Name: "practice/unpinned-image", Severity: finding.Off,
		Reason: "An image without a tag, or tagged latest, changes under you and cannot be rolled back.",
		Remedy: "Give a version or a digest.",
	}},
	{container: missingRequests, Rule: finding.Rule{
		Name: "practice/missing-requests", Severity: finding.Off,
		Reason: "A container that requests no CPU or memory is scheduled blindly and evicted first.",
		Remedy: "Set resources.requests.",
	}},
	{container: missingMemoryLimit, Rule: finding.Rule{
		Name: "practice/missing-memory-limit", Severity: finding.Off,
		Reason: "A container without a memory limit can starve its node.",
		Remedy: "Set resources.limits.memory.",
	}},
	{container: missingProbe, Rule: finding.Rule{
		Name: "practice/missing-probe", Severity: finding.Off,
		Reason: "A container that serves a port and has no readiness probe gets traffic before it can answer.",
		Remedy: "Add a readinessProbe.",
	}},
	{container: plainCredential, Rule: finding.Rule{
		Name: "practice/plain-credential", Severity: finding.Off,
		Reason: "A password or token in a plain variable " +
			"is readable by everyone who can read the workload or the repository.",
		Remedy: "Put it in a Secret and use valueFrom.secretKeyRef.",
	}},
	{container: privileged, Rule: finding.Rule{
		Name: "practice/privileged", Severity: finding.Off,
		Reason: "A privileged container has all the powers of root on its node.",
		Remedy: "Add only the capabilities that it needs.",
	}},
}

// imageFault says what is wrong with an image, or returns "". It is cached, since it runs a large regular expression.
var imageFault = check.Derive(func(_ *check.View, text string) string {
	if err := image.Check(text); err != nil {
		return err.Error()
	}
	return ""
})

func invalidImage(rule *finding.Rule, s *check.Subject, _ pods.Template, c pods.Container) {
	n := yamlnode.Get(c.Node, "image")
	text := yamlnode.Text(n)
	if text == "" || isImageMarker(text) || s.IsOpaque(text) || s.HasErrorAt(n) {
		return
	}
	if fault := imageFault(s.Cluster, text); fault != "" {
		s.Report(rule, n, "%q is not an image: %v", text, fault)
	}
}

// isImageMarker reports whether an image is plainly meant to be replaced by a tool.
func isImageMarker(text string) bool {
	return strings.ContainsAny(text, "${<%") || strings.HasPrefix(text, "ko://") || text == strings.ToUpper(text)
}

// byteCount matches a small whole number of bytes. The server itself warns of a fraction of a byte.
var byteCount = lazy.Regexp(`^[1-9]\d{0,4}$|^[1-9]\d{0,4}000m$`)

func tinyMemory(rule *finding.Rule, s *check.Subject, _ pods.Template, c pods.Container) {
	for _, bound := range []string{"requests", "limits"} {
		n := yamlnode.Get(c.Node, "resources", bound, "memory")
		if n != nil && !strings.HasSuffix(n.Value, "i") && byteCount().MatchString(n.Value) {
			help := "did you mean " + strings.TrimSuffix(n.Value, "m") + "Mi?"
			s.Add(s.Finding(rule, n, "%s is a few bytes of memory", n.Value).WithHelp(help))
		}
	}
}

var expansion = lazy.Regexp(`\$\$|\$\(([^()]+)\)`)

func variableOrder(rule *finding.Rule, s *check.Subject, _ pods.Template, c pods.Container) {
	variables := yamlnode.Items(yamlnode.Get(c.Node, "env"))
	var firstIndex map[string]int // by the variable's name, built on demand
	for i, variable := range variables {
		value := yamlnode.Get(variable, "value")
		if !strings.Contains(yamlnode.Text(value), "$(") || yamlnode.Get(c.Node, "envFrom") != nil {
			continue
		}
		if firstIndex == nil {
			firstIndex = map[string]int{}
			for i, variable := range slices.Backward(variables) {
				firstIndex[yamlnode.TextAt(variable, "name")] = i
			}
		}
		for _, use := range expansion().FindAllStringSubmatch(value.Value, -1) {
			if use[1] != "" && firstIndex[use[1]] > i {
				s.Report(rule, value, "$(%s) is used before it is defined, so it is not expanded", use[1])
			}
		}
	}
}

func unpinnedImage(rule *finding.Rule, s *check.Subject, _ pods.Template, c pods.Container) {
	n := yamlnode.Get(c.Node, "image")
	r := image.Split(yamlnode.Text(n))
	isPinned := r.Digest != "" || r.Tag != "" && r.Tag != "latest"
	if r.Name != "" && !isPinned && !s.IsOpaque(n.Value) {
		s.Report(rule, n, "image %q is not pinned to a version", n.Value)
	}
}

// resourceOf finds a container's request or limit, or its pod's.
func resourceOf(pod pods.Template, c pods.Container, bound, name string) *yaml.Node {
	return cmp.Or(yamlnode.Get(c.Node, "resources", bound, name), yamlnode.Get(pod.Spec, "resources", bound, name))
}

func missingRequests(rule *finding.Rule, s *check.Subject, pod pods.Template, c pods.Container) {
	missing := slices.DeleteFunc([]string{"cpu", "memory"}, func(name string) bool {
		// A limit is the default request.
		return resourceOf(pod, c, "requests", name) != nil || resourceOf(pod, c, "limits", name) != nil
	})
	if len(missing) > 0 && c.List != "ephemeralContainers" {
		at := cmp.Or(yamlnode.Get(c.Node, "resources"), c.Node)
		s.Report(rule, at, "container %q requests no %s", c.Name(), strings.Join(missing, " and no "))
	}
}

func missingMemoryLimit(rule *finding.Rule, s *check.Subject, pod pods.Template, c pods.Container) {
	if resourceOf(pod, c, "limits", "memory") == nil && c.List != "ephemeralContainers" {
		s.Report(rule, cmp.Or(yamlnode.Get(c.Node, "resources"), c.Node), "container %q has no memory limit", c.Name())
	}
}

func missingProbe(rule *finding.Rule, s *check.Subject, pod pods.Template, c pods.Container) {
	keepsRunning := cmp.Or(yamlnode.TextAt(pod.Spec, "restartPolicy"), "Always") == "Always"
	hasPorts := len(yamlnode.Items(yamlnode.Get(c.Node, "ports"))) > 0
	hasProbe := !yamlnode.IsNull(yamlnode.Get(c.Node, "readinessProbe"))
	if keepsRunning && c.List == "containers" && hasPorts && !hasProbe {
		s.Report(rule, c.Node, "container %q serves a port and has no readiness probe", c.Name())
	}
}

var (
	credentialName = lazy.Regexp(
		`(?i)(^|[_.-])(password|passwd|secret|token|api_?key|secret_?(access_?)?key|private_?key)$`)
	passwordInURL = lazy.Regexp(`://[^/:@\s]*:[^/@\s$]+@`)
	// noCredential matches an empty value, a boolean, a file's path and a reference to another variable.
	noCredential = lazy.Regexp(`^(|true|false|/.*|.*\$[({].*)$`)
)

func plainCredential(rule *finding.Rule, s *check.Subject, _ pods.Template, c pods.Container) {
	for _, variable := range yamlnode.Items(yamlnode.Get(c.Node, "env")) {
		name := yamlnode.TextAt(variable, "name")
		value := yamlnode.TextAt(variable, "value")
		isCredential := credentialName().MatchString(name) && !noCredential().MatchString(value) && !s.IsOpaque(value)
		if isCredential || passwordInURL().MatchString(value) {
			f := s.Finding(rule, yamlnode.Get(variable, "value"), "%s holds a credential in plain text", name)
			s.Add(f.OnSecret())
		}
	}
}

func privileged(rule *finding.Rule, s *check.Subject, _ pods.Template, c pods.Container) {
	if n := yamlnode.Get(c.Node, "securityContext", "privileged"); yamlnode.IsTrue(n) {
		s.Report(rule, n, "container %q is privileged", c.Name())
	}
}
