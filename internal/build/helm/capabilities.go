package helm

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/schemas"
)

// capabilities returns the .Capabilities of a cluster of the run's version that has all the known CRDs installed.
func (r *rendering) capabilities() (*common.Capabilities, error) {
	// The linter refuses a version that it does not know.
	minor, _ := schemas.ParseVersion(r.input.Charts.KubernetesVersion)
	minor = cmp.Or(minor, schemas.Latest())
	asked := cmp.Or(r.KubernetesVersion, r.input.Charts.KubernetesVersion, minor.String())
	if strings.Count(asked, ".") == 1 && !strings.ContainsAny(asked, "-+") {
		asked += ".0"
	}
	version, err := common.ParseKubeVersion(asked)
	if err != nil {
		return nil, fmt.Errorf("%q is no version of Kubernetes", asked)
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version
	// The version of a real Helm has three numbers, which charts rely on when they compare it.
	capabilities.HelmVersion.Version += ".0"
	if r.OnlyAPIVersions {
		ofHelm := slices.Sorted(slices.Values(common.DefaultVersionSet)) // its order differs between runs
		capabilities.APIVersions = slices.Concat(ofHelm, r.APIVersions)
		return capabilities, nil
	}
	capabilities.APIVersions = servedVersions.Get(minor, builtInVersions)
	// Reading the CRDs is slow, so it is done only for a chart that asks.
	if r.asksForKinds() {
		capabilities.APIVersions = slices.Concat(capabilities.APIVersions, r.addedVersions())
	}
	return capabilities, nil
}

func (r *rendering) asksForKinds() bool {
	asks := func(f *templates.File) bool { return strings.Contains(f.Text, "APIVersions") }
	return slices.ContainsFunc(r.templates(), asks)
}

// spellings returns the two entries that discovery gives Helm for a kind, such as apps/v1 and apps/v1/Deployment.
func spellings(group, version, kind string) []string {
	groupVersion := schema.GroupVersion{Group: group, Version: version}.String()
	return []string{groupVersion, groupVersion + "/" + kind}
}

var servedVersions lazy.Map[schemas.Version, []string]

func builtInVersions(minor schemas.Version) (versions []string) {
	for _, resource := range schemas.Resources() {
		if resource.ServedBy(int(minor)) {
			versions = append(versions, spellings(resource.Group, resource.Version, resource.Kind)...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(versions)))
}

func versionsOf(crds []*yaml.Node) (versions []string) {
	for _, crd := range crds {
		group := yamlnode.TextAt(crd, "spec", "group")
		kind := yamlnode.TextAt(crd, "spec", "names", "kind")
		for _, version := range yamlnode.Items(yamlnode.Get(crd, "spec", "versions")) {
			if yamlnode.IsTrue(yamlnode.Get(version, "served")) {
				versions = append(versions, spellings(group, yamlnode.TextAt(version, "name"), kind)...)
			}
		}
	}
	return versions
}

// addedVersions lists the API versions beyond the built-in ones. They come from the release, its cluster, the input,
// and the chart's crds/, which Helm installs before it renders.
func (r *rendering) addedVersions() []string {
	var ofCluster []string
	if r.CRDs != nil {
		ofCluster = versionsOf(r.CRDs())
	}
	versions := slices.Concat(r.APIVersions, ofCluster, inputVersions(r.input))
	for _, m := range r.members {
		for _, file := range m.CRDs() {
			versions = append(versions, versionsDefinedIn(r.input, file.Source.Text)...)
		}
	}
	return versions
}

// inputVersions lists the API versions of the CRDs in the input outside charts, and in --schemas and --existing.
// A file that cannot be read is reported by whatever reads it next.
func inputVersions(input *load.Input) []string {
	type inInput struct{}
	input = input.Unfiltered() // they need not be in the chart's source
	versions, _ := load.Once(input, inInput{}, func() (versions []string, _ error) {
		folders := chartFolders(input.Listed)
		isInChart := func(f load.File) bool { return f.Walked && folders.holding(f.Path) != "" }
		listed := slices.DeleteFunc(slices.Clone(input.Listed), isInChart)
		versions = versionsIn(input, input.Files, listed)
		if settings := input.Charts; len(settings.Definitions) > 0 {
			options := load.Options{AbsentIsEmpty: true}
			if others, err := load.List(input.Context, settings.DefinedIn, settings.Definitions, options); err == nil {
				versions = append(versions, versionsIn(input, settings.DefinedIn, others.Listed)...)
			}
		}
		return versions, nil
	})
	return versions
}

func versionsIn(input *load.Input, from files.Files, listed []load.File) (versions []string) {
	for _, f := range listed {
		source, err := snapshot.Source(from, f.Path)
		if err == nil && bytes.Contains(source.Text, []byte(manifest.CRDKind.Kind)) {
			versions = append(versions, versionsDefinedIn(input, source.Text)...)
		}
	}
	return versions
}

// definedVersions is keyed by the hash of a file's text.
var definedVersions = snapshot.Func[[sha256.Size]byte, []string]{Name: "API versions"}

func versionsDefinedIn(input *load.Input, text []byte) []string {
	return definedVersions.Of(input.Memo, sha256.Sum256(text), func() []string {
		return versionsOf(manifest.NewBatch(&yamltext.Source{Text: text}).CRDs())
	})
}
