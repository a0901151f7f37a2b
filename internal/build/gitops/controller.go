// Package gitops finds the clusters of a repository, and builds all that Flux and Argo CD would deploy to them.
//
// A deployer is an object that names something to deploy, such as a Flux Kustomization or an Argo CD Application.
// To follow a deployer is to build the unit that it names. That unit may contain further deployers, which are
// followed in turn. A root is a unit that has deployers and that no other cluster deploys. Each root starts a cluster.
//
// The package does not build any kind of deployer itself. Packages flux, fluxoperator and argocd supply a Controller
// for each kind.
package gitops

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// Controller emulates what Flux or Argo CD does with one kind of deployer.
type Controller struct {
	Kind schema.GroupKind
	// Follow describes the unit that a deployer names. It may be called several times for one deployer,
	// so it must be quick and leave the slow work to the result's Build.
	Follow func(*Cluster, Object) UnitSpec
	// Conclude revises the findings of a deployer's unit, once the whole cluster is built. It may be nil.
	Conclude func(*Cluster, Object, []finding.Finding) []finding.Finding
	// Review is called for every unit of a cluster, once all clusters are built, and only when linting. It may be nil.
	Review func(*Cluster, *unit.Unit) []finding.Finding
}

// UnitSpec describes the unit that a deployer names: what it needs, where it goes and how to build it.
type UnitSpec struct {
	// Folders are the folders of this repository that the build starts from.
	Folders []string
	// Awaits names the objects that the build needs and the cluster does not have yet.
	// If one of them appears later, the unit is built again.
	Awaits []string
	// BuildLast puts the build after all others. Charts set it, since they may ask which kinds the cluster has.
	BuildLast bool
	// IsGenerated says that the unit is made from templates in the deployer itself, and not from files.
	IsGenerated bool
	// Destination names the cluster that the unit goes to. It is empty for the deployer's own cluster.
	Destination string
	// Namespace, Apply and FileFields are copied to the unit's Placement.
	Namespace  string
	Apply      unit.ApplyOptions
	FileFields func() []unit.FileField
	// Build returns a user's mistake as a finding. An error ends the whole run.
	Build func() (unit.Built, error)
}
