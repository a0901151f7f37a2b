package operator

import "github.com/slipway-krm/slipway/internal/kube/finding"

// LikelyRefused is operator/refused as a warning, for what a controller refuses unless its flags are unusual.
var LikelyRefused = &finding.Rule{
	Name: Refused.Name, Severity: finding.Warning, Reason: Refused.Reason, Remedy: Refused.Remedy,
}
