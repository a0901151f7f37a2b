package flux

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// controller is the name of one of Flux's programs, and of its image.
type controller string

const (
	kustomizeController controller = "kustomize-controller"
	helmController      controller = "helm-controller"
)

// installation is what the input says of how a controller runs.
type installation struct {
	// minors are the minor versions of Flux 2 that it may have, in order. It is empty if that is not known.
	minors []uint64
	args   []string
	// location returns where its version is chosen.
	location func() finding.Location
}

const (
	strictGate = "StrictPostBuildSubstitutions"
	// firstStrictMinor is the minor version of Flux 2 from which strictGate is on by default.
	firstStrictMinor   = 9
	crossNamespaceFlag = "--no-cross-namespace-refs"
)

var (
	// strictSetting also matches gates that come from a variable, since those may turn it off.
	strictSetting         = lazy.Regexp(`\b` + strictGate + `=([^,]+)|^--feature-gates=(\$.*)`)
	crossNamespaceSetting = lazy.Regexp(`^` + crossNamespaceFlag + `(?:=(.+))?$`)
)

func (i installation) isStrict() bool {
	return i.setting(strictSetting(), i.isAtLeast(firstStrictMinor))
}

// isAtLeast reports whether the installation is known to be Flux 2.MINOR or later.
// For a range it uses the oldest version, since the operator chooses only among the versions that its own image knows.
func (i installation) isAtLeast(minor uint64) bool { return len(i.minors) > 0 && i.minors[0] >= minor }

// predates reports whether the installation is known to be older than Flux 2.MINOR.
func (i installation) predates(minor uint64) bool {
	return len(i.minors) > 0 && slices.Max(i.minors) < minor
}

func (i installation) refusesOtherNamespaces() bool { return i.setting(crossNamespaceSetting(), false) }

// setting returns the last value that the arguments give a boolean flag, or else isOn.
func (i installation) setting(arg *regexp.Regexp, isOn bool) bool {
	for _, text := range i.args {
		if match := arg.FindStringSubmatch(text); match != nil {
			isOn, _ = strconv.ParseBool(cmp.Or(cmp.Or(match[1:]...), "true")) // what is not known counts as off
		}
	}
	return isOn
}

// allHave reports whether there are installations and all of them have a trait, and returns the first.
// All must agree, since any of them may be the one that reconciles an object, as with shards.
func allHave(trait func(installation) bool, all []installation) (_ installation, found bool) {
	if len(all) == 0 || slices.ContainsFunc(all, func(i installation) bool { return !trait(i) }) {
		return installation{}, false
	}
	return all[0], true
}

// installedFor lists the installations that may reconcile an object.
// Those are the ones that its cluster deploys, or else the ones that are written in the cluster's files.
func (c controller) installedFor(cluster *gitops.Cluster, o gitops.Object) []installation {
	isRemote := o.Unit.Cluster != o.Unit.Root().Cluster
	if deployed := c.deployedIn(cluster, o.Unit.Cluster); deployed != nil || isRemote {
		return deployed
	}
	type key struct {
		controller
		cluster *gitops.Cluster
	}
	all, _ := load.Once(cluster.Input, key{c, cluster}, func() ([]installation, error) {
		return c.writtenFor(cluster), nil
	})
	return all
}

var deploymentKind = schema.GroupKind{Group: "apps", Kind: "Deployment"}

// deployedIn lists the installations that are deployed to the cluster with a name. Of several objects with one name it
// uses the last, since an object as a controller builds it comes after the same object as it was written.
func (c controller) deployedIn(cluster *gitops.Cluster, name string) (all []installation) {
	type key struct { // every HelmRelease asks about the same objects
		controller
		object *yaml.Node
	}
	byName := map[string][]installation{}
	deployments := cluster.AllMentioning(deploymentKind, string(c))
	for _, o := range slices.Concat(deployments, cluster.All(deployer.FluxInstance)) {
		if o.Unit.Cluster != name {
			continue
		}
		byName[o.Kind+" "+o.Name()], _ = load.Once(cluster.Input, key{c, o.Node}, func() ([]installation, error) {
			return c.installedBy(o.Node, o.LocationOf), nil
		})
	}
	for _, object := range slices.Sorted(maps.Keys(byName)) {
		all = append(all, byName[object]...)
	}
	return all
}

// writtenFor searches the cluster's files for installations. It finds a Flux that is installed by hand,
// by Terraform or by a chart that is not available.
func (c controller) writtenFor(cluster *gitops.Cluster) (all []installation) {
	keywords := []string{"/" + string(c) + ":", "distribution:"}
	for _, file := range cluster.FilesMentioning(keywords...) {
		source, err := snapshot.Source(cluster.Input.Files, file)
		if err != nil {
			continue // its builder reports that
		}
		for _, document := range source.Documents() {
			if slices.ContainsFunc(keywords, unit.Texts{document.Body()}.Contains) {
				all = append(all, c.writtenIn(document.Parse())...)
			}
		}
	}
	if all != nil && cluster.Mentions(strictGate+"=false") { // a patch may set that, and none was applied here
		for i := range all {
			all[i].args = append(all[i].args, strictGate+"=false")
		}
	}
	return all
}

// writtenIn lists the installations in a document. It also finds the values of the flux-instance chart, at any depth.
func (c controller) writtenIn(tree *yamltext.Tree) []installation {
	if tree.Root == nil {
		return nil
	}
	document := manifest.WholeTree(tree)
	locationOf := func(n *yaml.Node) finding.Location { return document.Location(document.Steps(n)) }
	all := c.installedBy(tree.Root, locationOf)
	yamlnode.Walk(tree.Root, func(key string, n *yaml.Node) bool {
		if key == "instance" && yamlnode.Get(n, "distribution", "version") != nil {
			all = append(all, c.ofInstance(n, locationOf))
		}
		return true
	})
	return all
}

// installedBy lists the installations that a Deployment or a FluxInstance makes. Any other object makes none.
func (c controller) installedBy(object *yaml.Node, locationOf gitops.Locator) []installation {
	switch yamlnode.TextAt(object, "kind") {
	case deployer.FluxInstance.Kind:
		return []installation{c.ofInstance(yamlnode.Get(object, "spec"), locationOf)}
	case deploymentKind.Kind:
		return c.ofDeployment(object, locationOf)
	}
	return nil
}

// ofDeployment recognizes the controller by its image or, since a mirror may rename that, by Flux's usual names.
func (c controller) ofDeployment(object *yaml.Node, locationOf gitops.Locator) (all []installation) {
	hasOwnName := yamlnode.TextAt(object, "metadata", "name") == string(c)
	for _, container := range yamlnode.Items(yamlnode.Get(object, "spec", "template", "spec", "containers")) {
		image := yamlnode.Get(container, "image")
		withoutDigest, _, _ := strings.Cut(yamlnode.Text(image), "@")
		name, tag, _ := strings.Cut(path.Base(withoutDigest), ":")
		isManager := hasOwnName && yamlnode.TextAt(container, "name") == "manager"
		if name != string(c) && !isManager {
			continue
		}
		minors := c.minorsOfTag(tag)
		if tag == "" {
			minors = minorsIn(yamlnode.TextAt(object, "metadata", "labels", "app.kubernetes.io/version"))
		}
		all = append(all, installation{
			minors:   minors,
			args:     yamlnode.Texts(yamlnode.Get(container, "args")),
			location: func() finding.Location { return locationOf(image) },
		})
	}
	return all
}

// minorsOfTag returns the minor version of Flux 2 that ships an image's tag, or nil if the tag is not Flux's own.
func (c controller) minorsOfTag(tag string) []uint64 {
	version, err := semver.StrictNewVersion(strings.TrimPrefix(tag, "v"))
	switch {
	case err != nil || version.Major() > 1:
		return nil
	case version.Major() == 0:
		return []uint64{0}
	case c == helmController: // Flux 2.9 ships helm-controller 1.6
		return []uint64{version.Minor() + 3}
	}
	return []uint64{version.Minor()}
}

// minorsIn lists the minor versions of Flux 2 that match a version or a range.
func minorsIn(versions string) (minors []uint64) {
	wanted, err := semver.NewConstraint(versions)
	if err != nil {
		return nil
	}
	for minor := range uint64(100) {
		for patch := range uint64(30) {
			if wanted.Check(semver.New(2, minor, patch, "", "")) {
				minors = append(minors, minor)
				break
			}
		}
	}
	return minors
}
