package operator

import "github.com/slipway-krm/slipway/internal/kube/finding"

// LikelyRefused is operator/refused as a warning, for what a controller refuses unless its flags are unusual.
var LikelyRefused = &finding.Rule{
	Name: refused.Name, Severity: finding.Warning, Reason: refused.Reason, Remedy: refused.Remedy,
}
