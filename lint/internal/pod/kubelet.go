package pod

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/component-helpers/node/util/sysctl"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/admission"
	"github.com/slipway-krm/slipway/lint/internal/apiserver/controllers"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

// kubelet finds what every kubelet refuses, whatever its node and its configuration.
// The kubelet's own code is private and needs a container runtime, so its conditions are repeated here.
type kubelet struct {
	*check.Subject
	spec       *yaml.Node
	containers []pods.Container
	refused    []*yaml.Node
}

func checkKubelet(s *check.Subject) {
	for _, template := range s.Templates() {
		k := kubelet{Subject: s, spec: template.Spec, containers: template.Containers()}
		k.checkSysctls()
		k.checkOperatingSystem()
		k.checkHostName()
		for _, volume := range k.mountedVolumes() {
			k.checkMedium(yamlnode.Get(volume, "emptyDir", "medium"))
			k.checkDownwardAPI(volume)
		}
		for _, container := range k.containers {
			k.checkUser(container)
			k.checkSubPaths(container)
			hook := yamlnode.Get(container.Node, "lifecycle", "postStart", "tcpSocket")
			if yamlnode.IsMapping(hook) {
				const format = "container %q will not start: the kubelet cannot run tcpSocket as a hook"
				k.refuse(hook, format, container.Name())
			}
			for _, variable := range yamlnode.Items(yamlnode.Get(container.Node, "env")) {
				k.checkContainerName(yamlnode.Get(variable, "valueFrom"))
			}
		}
	}
}

// refuse reports a field once, unless its value is wrong in another way or not known yet.
func (k *kubelet) refuse(at *yaml.Node, format string, args ...any) {
	if !slices.Contains(k.refused, at) && !k.HasErrorAt(at) && !k.IsOpaque(at.Value) {
		k.refused = append(k.refused, at)
		k.Report(cannotStart, at, format, args...)
	}
}

// setting returns a field of a container's security context, or else the same field of the pod's.
func (k *kubelet) setting(container pods.Container, keys ...string) *yaml.Node {
	if own := yamlnode.Get(yamlnode.Get(container.Node, "securityContext"), keys...); !yamlnode.IsNull(own) {
		return own
	}
	return yamlnode.Get(yamlnode.Get(k.spec, "securityContext"), keys...)
}

func (k *kubelet) checkUser(container pods.Container) {
	if !yamlnode.IsTrue(k.setting(container, "runAsNonRoot")) {
		return
	}
	if user := k.setting(container, "runAsUser"); user != nil {
		if id, ok := yamlnode.Int(user); ok && id == 0 {
			k.refuse(user, "container %q will not start: user 0 is root, and runAsNonRoot is true", container.Name())
		}
	}
	name := k.setting(container, "windowsOptions", "runAsUserName")
	isAdministrator := strings.EqualFold(yamlnode.Text(name), "ContainerAdministrator")
	if isAdministrator && k.operatingSystem() == string(corev1.Windows) {
		const format = "container %q will not start: ContainerAdministrator counts as root, and runAsNonRoot is true"
		k.refuse(name, format, container.Name())
	}
}

// checkSysctls reports the sysctls that no kubelet allows. It accepts unsafe ones, which a kubelet may be set to allow.
func (k *kubelet) checkSysctls() {
	for _, setting := range yamlnode.Items(yamlnode.Get(k.spec, "securityContext", "sysctls")) {
		name := yamlnode.Get(setting, "name")
		if yamlnode.Text(name) == "" {
			continue
		}
		switch namespace, _, _ := sysctl.GetNamespace(name.Value); {
		case namespace == sysctl.UnknownNamespace:
			const format = "the pod will not start: sysctl %q belongs to the whole node, so no kubelet allows it"
			k.refuse(name, format, name.Value)
		case namespace == sysctl.UserNamespace && k.usesHostUsers():
			k.refuse(name, "the pod will not start: sysctl %q needs hostUsers: false", name.Value)
		}
	}
}

// usesHostUsers reports whether the pod is sure to run in the host's user namespace, which is the default.
func (k *kubelet) usesHostUsers() bool {
	hostUsers := yamlnode.Get(k.spec, "hostUsers")
	return yamlnode.IsTrue(hostUsers) || yamlnode.IsNull(hostUsers) && !k.Unfinished
}

func (k *kubelet) operatingSystem() string {
	return cmp.Or(yamlnode.TextAt(k.spec, "os", "name"), yamlnode.TextAt(k.spec, "nodeSelector", corev1.LabelOSStable))
}

func (k *kubelet) checkOperatingSystem() {
	selected := yamlnode.Get(k.spec, "nodeSelector", corev1.LabelOSStable)
	if system := k.operatingSystem(); yamlnode.Text(selected) != "" && selected.Value != system && !k.IsOpaque(system) {
		k.refuse(selected, "the pod will not start: it selects %s nodes, and its os.name is %s", selected.Value, system)
	}
}

// checkHostName reports a fully qualified host name that is too long. It assumes the domain cluster.local.
func (k *kubelet) checkHostName() {
	const longest = 64
	asked := yamlnode.Get(k.spec, "setHostnameAsFQDN")
	verdict := admission.Verdict.Of(k.Subject)
	if !yamlnode.IsTrue(asked) || k.HasErrors() || len(verdict.Faults)+len(verdict.Errors) > 0 {
		return
	}
	pod := verdict.Pod()
	if pod == nil || pod.Spec.Subdomain == "" {
		return
	}
	host := cmp.Or(pod.Spec.Hostname, pod.Name)
	host = host[:min(len(host), validation.DNS1123LabelMaxLength)]
	name := strings.Join([]string{host, pod.Spec.Subdomain, pod.Namespace, "svc.cluster.local"}, ".")
	if len(name) > longest {
		const format = "the pod will not start: its host name %s has %d characters, and Linux allows %d"
		k.refuse(asked, format, name, len(name), longest)
	}
}

// mountedVolumes returns the volumes that some container mounts. The kubelet does not set up the others.
func (k *kubelet) mountedVolumes() []*yaml.Node {
	volumes := yamlnode.Items(yamlnode.Get(k.spec, "volumes"))
	if len(volumes) == 0 {
		return nil
	}
	isMounted := map[string]bool{}
	for _, container := range k.containers {
		for _, mount := range yamlnode.Items(yamlnode.Get(container.Node, "volumeMounts")) {
			isMounted[yamlnode.TextAt(mount, "name")] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(volumes), func(volume *yaml.Node) bool {
		return !isMounted[yamlnode.TextAt(volume, "name")]
	})
}

func (k *kubelet) checkMedium(medium *yaml.Node) {
	name := corev1.StorageMedium(yamlnode.Text(medium))
	sizeText, hasSize := strings.CutPrefix(string(name), string(corev1.StorageMediumHugePagesPrefix))
	size, err := resource.ParseQuantity(sizeText)
	switch {
	case name == corev1.StorageMediumDefault, name == corev1.StorageMediumMemory:
	case name != corev1.StorageMediumHugePages && (!hasSize || err != nil):
		const format = "the pod will not start: unknown storage medium %q; use Memory or HugePages, or leave it out"
		k.refuse(medium, format, name)
	case k.Unfinished:
	case hasSize && !k.pageSizes()[size.Value()], len(k.pageSizes()) == 0:
		k.refuse(medium, "the pod will not start: the medium is %s, and no container asks for such pages", name)
	case !hasSize && len(k.pageSizes()) > 1:
		k.refuse(medium, "the pod will not start: it asks for several sizes of huge pages, "+
			"so the medium must name one, as in HugePages-2Mi")
	}
}

// pageSizes returns the sizes of the huge pages that the pod asks for, in bytes.
func (k *kubelet) pageSizes() map[int64]bool {
	sizes := map[int64]bool{}
	yamlnode.Walk(k.spec, func(key string, _ *yaml.Node) bool {
		if text, isPages := strings.CutPrefix(key, corev1.ResourceHugePagesPrefix); isPages {
			if size, err := resource.ParseQuantity(text); err == nil {
				sizes[size.Value()] = true
			}
		}
		return true
	})
	return sizes
}

func (k *kubelet) checkDownwardAPI(volume *yaml.Node) {
	for _, item := range yamlnode.Items(yamlnode.Get(volume, "downwardAPI", "items")) {
		k.checkContainerName(item)
	}
	for _, source := range yamlnode.Items(yamlnode.Get(volume, "projected", "sources")) {
		k.checkDownwardAPI(source)
	}
}

// checkContainerName reports a resourceFieldRef that names a container which the pod lacks.
func (k *kubelet) checkContainerName(source *yaml.Node) {
	name := yamlnode.Get(source, "resourceFieldRef", "containerName")
	if yamlnode.Text(name) == "" || k.Unfinished {
		return
	}
	mayBeNamed := func(c pods.Container) bool { return c.Name() == name.Value || k.IsOpaque(c.Name()) }
	if !slices.ContainsFunc(k.containers, mayBeNamed) {
		k.refuse(name, "the pod will not start: it has no container %q", name.Value)
	}
}

var variableUse = lazy.Regexp(`\$\$|\$\(([^)]+)\)`)

// checkSubPaths reports each variable of a subPathExpr that has no value.
// It skips a container with envFrom, which may define any variable.
func (k *kubelet) checkSubPaths(container pods.Container) {
	if k.Unfinished || !yamlnode.IsEmpty(yamlnode.Get(container.Node, "envFrom")) {
		return
	}
	for _, mount := range yamlnode.Items(yamlnode.Get(container.Node, "volumeMounts")) {
		expression := yamlnode.Get(mount, "subPathExpr")
		if yamlnode.Text(expression) == "" {
			continue
		}
		for _, use := range variableUse().FindAllStringSubmatch(expression.Value, -1) {
			if name := use[1]; name != "" && !hasValue(container, name) {
				const format = "container %q will not start: its variable %s has no value"
				k.refuse(expression, format, container.Name(), name)
			}
		}
	}
}

func hasValue(container pods.Container, name string) bool {
	for _, variable := range slices.Backward(yamlnode.Items(yamlnode.Get(container.Node, "env"))) {
		if yamlnode.TextAt(variable, "name") == name {
			return yamlnode.TextAt(variable, "value") != "" || yamlnode.Get(variable, "valueFrom") != nil
		}
	}
	// The kubelet adds variables for Services, and the Job controller one for the index.
	return strings.Contains(name, "_SERVICE_") || strings.Contains(name, "_PORT") || name == controllers.IndexVariable
}
