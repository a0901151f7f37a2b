// Package lifecycle knows which objects Flux, Helm and Argo CD create, leave alone and delete.
// Most answers are reasons that a plan can show. An empty reason means that the controller does the usual thing.
package lifecycle

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// Controller is what applies one unit.
type Controller interface {
	// WhyPaused says why nothing of the unit is applied or pruned for now.
	WhyPaused() string
	// WhyNotCreated says why an object that the cluster lacks is not applied.
	WhyNotCreated(o *manifest.Object) string
	// WhyNotUpdated says why an object that the cluster has is not applied.
	WhyNotUpdated(o *manifest.Object) string
	// IgnoredFields returns the JSON pointers of the fields that an update leaves as they are.
	IgnoredFields(o *manifest.Object) []string
	// WhyNotPruned says why an object stays in the cluster when it leaves the unit.
	WhyNotPruned(o Applied) string
	// WhyOrphaned says why an object stays in the cluster when the unit's deployer is deleted.
	WhyOrphaned(o Applied) string
}

// Applied is an object of the previous state.
type Applied struct {
	*manifest.Object
	// IsChartCRD means that the object came from a chart's crds folder.
	IsChartCRD bool
}

// Of returns a unit's controller.
func Of(u *unit.Unit) Controller {
	if u.Deployer == nil {
		return unknownController{isChart: u.IsChart}
	}
	base := baseController{unit: u, spec: u.Deployer.Get("spec")}
	switch u.Deployer.GroupKind() {
	case deployer.FluxKustomization:
		return kustomization{base}
	case deployer.HelmRelease:
		return helmRelease{base}
	case deployer.ResourceSet:
		return resourceSet{base}
	case deployer.FluxInstance:
		return fluxInstance{base}
	case deployer.Application:
		return application{base}
	case deployer.ApplicationSet:
		return applicationSet{base}
	}
	return base
}

// baseController applies every object, and deletes each that leaves its unit.
// The other controllers embed it, and override the methods in which they differ.
type baseController struct {
	unit *unit.Unit
	// spec is the spec of the unit's deployer.
	spec *yaml.Node
}

func (baseController) WhyPaused() string                       { return "" }
func (baseController) WhyNotCreated(*manifest.Object) string   { return "" }
func (baseController) WhyNotUpdated(*manifest.Object) string   { return "" }
func (baseController) IgnoredFields(*manifest.Object) []string { return nil }
func (baseController) WhyNotPruned(Applied) string             { return "" }
func (baseController) WhyOrphaned(Applied) string              { return "" }

// reasonIfDeployer returns a reason that blames the deployer, such as "its HelmRelease is suspended".
// It returns "" unless the condition holds.
func (b baseController) reasonIfDeployer(holds bool, text string) string {
	return reasonIf(holds, "its "+b.unit.Deployer.Kind+" "+text)
}

func reasonIf(holds bool, reason string) string {
	if !holds {
		return ""
	}
	return reason
}

// reasonIfMarked returns a reason if an object has one of Flux's settings, and otherwise "".
func reasonIfMarked(o *manifest.Object, key, value string) string {
	return reasonIf(deployer.HasFluxSetting(o.Node, key, value), "it has "+key+": "+value)
}
