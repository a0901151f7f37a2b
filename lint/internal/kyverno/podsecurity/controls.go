package podsecurity

import (
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// control lists the fields that one of upstream's checks is about. In a path, * matches every item or key.
type control struct {
	// name is what an exclusion calls it.
	name string
	// ofPod are fields of the pod, and ofContainer are fields of each container.
	ofPod, ofContainer []string
	// ofContext are fields of a securityContext, both the pod's and each container's.
	ofContext []string
}

const (
	annotations = "metadata.annotations.*"

	seccompRestricted = "seccompProfile_restricted"
	restrictedVolumes = "restrictedVolumes"
	escalation        = "allowPrivilegeEscalation"
)

var controls = map[policy.CheckID]control{
	escalation:                {name: "Privilege Escalation", ofContext: []string{escalation}},
	"capabilities_baseline":   {name: "Capabilities", ofContext: []string{"capabilities.add"}},
	"capabilities_restricted": {name: "Capabilities", ofContext: []string{"capabilities.add", "capabilities.drop"}},
	"hostPathVolumes":         {name: "HostPath Volumes", ofPod: []string{"spec.volumes.*.hostPath"}},
	"hostPorts":               {name: "Host Ports", ofContainer: []string{"ports.*.hostPort"}},
	"privileged":              {name: "Privileged Containers", ofContext: []string{"privileged"}},
	"procMount":               {name: "/proc Mount Type", ofContext: []string{"procMount"}},
	restrictedVolumes:         {name: "Volume Types", ofPod: []string{"spec.volumes.*.*"}},
	"runAsNonRoot":            {name: "Running as Non-root", ofContext: []string{"runAsNonRoot"}},
	"runAsUser":               {name: "Running as Non-root user", ofContext: []string{"runAsUser"}},
	"seLinuxOptions":          {name: "SELinux", ofContext: []string{"seLinuxOptions.*"}},
	seccompRestricted:         {name: "Seccomp", ofContext: []string{"seccompProfile.type"}},
	"sysctls":                 {name: "Sysctls", ofContext: []string{"sysctls.*.name"}},
	"windowsHostProcess":      {name: "HostProcess", ofContext: []string{"windowsOptions.hostProcess"}},
	"appArmorProfile": {
		name: "AppArmor", ofPod: []string{annotations}, ofContext: []string{"appArmorProfile.type"},
	},
	"hostNamespaces": {
		name: "Host Namespaces", ofPod: []string{"spec.hostNetwork", "spec.hostPID", "spec.hostIPC"},
	},
	"seccompProfile_baseline": {
		name: "Seccomp", ofPod: []string{annotations}, ofContext: []string{"seccompProfile.type"},
	},
	"hostProbesAndHostLifecycle": {ofContainer: []string{"*.*.host", "lifecycle.*.*.host"}},
}

// newestMinor is the last version of the standards that Kyverno knows.
const newestMinor = 34

// standard has the checks of a level and a version.
type standard []check

type check struct {
	control
	id  policy.CheckID
	run policy.CheckPodFn
}

var standards lazy.Map[api.LevelVersion, standard]

// newStandard chooses the checks as Kyverno does, which differs from the server. No check overrides another, a check
// that is newer than the wanted version runs all the same, and every level but baseline has all checks.
func newStandard(wanted api.LevelVersion) (checks standard) {
	for _, upstream := range policy.DefaultChecks() {
		control, isKnown := controls[upstream.ID]
		if !isKnown || wanted.Level == api.LevelBaseline && upstream.Level != api.LevelBaseline {
			continue
		}
		chosen := upstream.Versions[0]
		for _, next := range upstream.Versions {
			if !wanted.Older(next.MinimumVersion) && next.MinimumVersion.Minor() <= newestMinor {
				chosen = next
			}
		}
		checks = append(checks, check{control, upstream.ID, chosen.CheckPod})
	}
	return checks
}
