package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// chartEntry is one of a kustomization's helmCharts.
type chartEntry struct {
	types.HelmChart
	layer *layer
	// node is nil if the key of the list is spelt in another case, which kustomize accepts.
	node *yaml.Node
	// home is the folder in which kustomize keeps the chart, written as an entry of the kustomization.
	home string
	// isLocal means that the chart is in that folder, and need not be pulled.
	isLocal bool
}

// readCharts finds a layer's charts and their values files.
func (p *project) readCharts(l *layer) {
	var nodes []*yaml.Node
	for _, root := range l.file.roots() {
		nodes = slices.Concat(
			yamlnode.Items(root.Get("helmCharts")),
			yamlnode.Items(root.Get("helmChartInflationGenerator")),
		)
	}
	for i, chart := range l.HelmCharts {
		c := &chartEntry{HelmChart: chart, layer: l, home: homeOf(l.HelmGlobals, chart)}
		if len(nodes) == len(l.HelmCharts) {
			c.node = nodes[i]
		}
		metadata := filepath.Join(c.home, charts.MetadataName)
		isInHome := files.IsFile(l.from, l.pathOf(metadata))
		// Rendering reports a chart beyond the boundary, unless that can be pulled.
		c.isLocal = isInHome || c.Repo == "" && files.Outside(l.from, l.pathOf(metadata)) != nil
		if isInHome {
			l.data = append(l.data, p.resolveFile(l, metadata)...)
		}
		for _, entry := range append([]string{c.ValuesFile}, c.AdditionalValuesFiles...) {
			if isInHome || c.inChart(entry) == "" {
				l.data = append(l.data, p.resolveFileOrURL(l, entry)...)
			}
		}
		if strings.Contains(c.NameTemplate, "{{") {
			l.requirements = append(l.requirements, requirement{l, "nameTemplate", helmProgram})
		}
		l.charts = append(l.charts, c)
	}
}

func homeOf(globals *types.HelmGlobals, chart types.HelmChart) string {
	home := types.HelmDefaultHome
	if globals != nil {
		home = cmp.Or(globals.ChartHome, home)
	}
	if chart.Version != "" && chart.Repo != "" {
		home = filepath.Join(home, chart.Name+"-"+chart.Version)
	}
	return filepath.Join(home, chart.Name)
}

// inChart returns the path within the chart that an entry leads to, or "".
func (c *chartEntry) inChart(entry string) string {
	if below, err := filepath.Rel(c.home, entry); err == nil && filepath.IsLocal(below) && !isURL(entry) {
		return below
	}
	return ""
}

// locationOf returns the location of a node in the kustomization, or else of its helmCharts.
func (c *chartEntry) locationOf(n *yaml.Node) finding.Location {
	location := c.layer.nodeLocationOf("helmCharts").Location
	for _, root := range c.layer.file.roots() {
		if steps := root.Steps(n); len(steps) > 0 {
			location = root.Location(steps)
		}
	}
	if cache.WithoutCredentials(c.Repo) != c.Repo {
		location.Secrecy = finding.Secret
	}
	return location
}

// renderedChart is a chart as one build renders it. Kustomize is shown its objects as one more file of resources.
type renderedChart struct {
	layer *layer
	built unit.Built
	// file is a virtual file in the kustomization's folder.
	file *file
}

// renderCharts renders all the charts of a build. It fails only if the input is over its limit.
func (b *build) renderCharts() error {
	inherited := namespacesBelow(b.root)
	for _, l := range b.layers {
		for i, c := range l.charts {
			if c.Namespace == "" && len(inherited[l]) > 1 { // kustomize can be shown only one rendering of it
				b.requirements = append(b.requirements, requirement{l, "helmCharts", helmProgram})
			}
			built, err := b.render(b.input.Unfocused(), c, cmp.Or(c.Namespace, inherited[l][0]))
			if err != nil {
				return err
			}
			real := filepath.Join(l.folder, fmt.Sprintf("(chart %d).yaml", i+1))
			b.releases = append(b.releases, &renderedChart{
				layer: l,
				built: built,
				file:  b.virtualFile(real, built, built.Sources...),
			})
		}
	}
	return nil
}

// rendered lists the virtual files with the charts' output.
func (b *build) rendered() (output []*file) {
	for _, r := range b.releases {
		output = append(output, r.file)
	}
	return output
}

// namespacesBelow maps each kustomization to its own namespace, or else to the namespaces that it inherits.
func namespacesBelow(root *layer) map[*layer][]string {
	namespaces := map[*layer][]string{}
	var visit func(l *layer, inherited string)
	visit = func(l *layer, inherited string) {
		namespace := cmp.Or(l.Namespace, inherited)
		if slices.Contains(namespaces[l], namespace) {
			return
		}
		namespaces[l] = append(namespaces[l], namespace)
		for _, included := range l.includes {
			visit(included, namespace)
		}
	}
	visit(root, "")
	return namespaces
}

// render renders one chart for a namespace, as kustomize would have Helm do.
func (p *project) render(input *load.Input, c *chartEntry, namespace string) (unit.Built, error) {
	folder := c.layer.pathOf(c.home)
	location := c.locationOf(c.node)
	if err := p.refusalOf(c); err != nil {
		return unit.Failed(finding.New(finding.KustomizeBuild, doesNotBuild, err).In(location)), nil
	}
	var pulled unit.Built
	if !c.isLocal {
		item := cache.Chart(c.Repo, c.Name, c.Version)
		var isPulled bool
		if folder, isPulled = p.input.Pulled(item); !isPulled {
			notRendered := helm.NotRendered(input, func() []helm.Layer { return c.values(folder) })
			return unit.Merge(markFatalForOutput(unit.NotPulled(item, location, finding.Subject{})), notRendered), nil
		}
		pulled = unit.Pulled(item)
	}
	if l := c.layer; l.missing != nil || l.refused != nil || l.requirements != nil || l.awaitsFile() {
		return unit.Merge(pulled, unit.Failed()), nil // values may be among what the kustomization lacks
	}
	capabilities, onlyAPIVersions := p.capabilitiesOf(c)
	rendered, err := helm.Build(input, helm.Release{
		Chart:             folder,
		Name:              cmp.Or(c.ReleaseName, c.NameTemplate),
		Namespace:         namespace,
		Values:            c.values(folder),
		IncludeCRDs:       c.IncludeCRDs,
		SkipTests:         c.SkipTests,
		SkipHooks:         c.SkipHooks,
		KubernetesVersion: capabilities.KubernetesVersion,
		APIVersions:       capabilities.APIVersions,
		OnlyAPIVersions:   onlyAPIVersions,
		Pulled:            !c.isLocal,
		ByController:      p.request != nil,
		WithoutCluster:    true,
		Location:          location,
	})
	return unit.Merge(rendered, pulled), err
}

// capabilitiesOf returns what a chart is told about the cluster. If the controller passes
// the cluster's own API versions, it keeps the entry's, since the cluster may well have them.
func (p *project) capabilitiesOf(c *chartEntry) (capabilities Capabilities, onlyAPIVersions bool) {
	if p.request == nil || p.request.Capabilities == nil {
		return Capabilities{KubernetesVersion: c.KubeVersion, APIVersions: c.ApiVersions}, false
	}
	capabilities = *p.request.Capabilities
	if len(capabilities.APIVersions) > 0 {
		return capabilities, true
	}
	capabilities.APIVersions = c.ApiVersions
	return capabilities, false
}

func (p *project) refusalOf(c *chartEntry) error {
	switch {
	case p.request != nil && p.request.WithoutHelm:
		return errors.New("the controller builds without Helm, so it refuses helmCharts")
	case c.Name == "":
		return errors.New("the chart has no name")
	case !slices.Contains([]string{"", "override", "merge", "replace"}, c.ValuesMerge):
		return errors.New("valuesMerge must be override, merge or replace")
	case !c.isLocal && c.Repo == "":
		return fmt.Errorf("%s has no %s, and the entry has no repo", filepath.ToSlash(c.home), charts.MetadataName)
	}
	return nil
}

// values lists the sources of values in kustomize's order, for the chart in folder.
func (c *chartEntry) values(folder string) (layers []helm.Layer) {
	fileOf := func(entry string) helm.Layer {
		if below := c.inChart(entry); below != "" {
			return helm.Layer{File: filepath.Join(folder, below)}
		}
		if isURL(entry) {
			return helm.Layer{File: c.layer.filesByEntry[entry].path}
		}
		return helm.Layer{File: c.layer.pathOf(entry)}
	}
	hasInline := len(c.ValuesInline) > 0
	if hasInline && c.ValuesMerge == "merge" {
		valuesFile := cmp.Or(c.ValuesFile, filepath.Join(c.home, charts.ValuesName))
		layers = append(layers, c.inlineValues(), fileOf(valuesFile))
	} else {
		if c.ValuesFile != "" && (!hasInline || c.ValuesMerge != "replace") {
			layers = append(layers, fileOf(c.ValuesFile))
		}
		if hasInline {
			layers = append(layers, c.inlineValues())
		}
	}
	for _, entry := range c.AdditionalValuesFiles {
		layers = append(layers, fileOf(entry))
	}
	return layers
}

func (c *chartEntry) inlineValues() helm.Layer {
	original := cmp.Or(
		yamlnode.Get(c.node, "valuesInline"),
		yamlnode.Get(c.node, "valuesLocal"),
		yamlnode.FromValue(c.ValuesInline),
	)
	given := yamlnode.Copy(original)
	if c.ValuesMerge != "replace" { // kustomize's merge drops a null, so Helm never sees it
		dropNulls(given)
	}
	return helm.Layer{Node: given, Locate: func(steps []yamlnode.Step) finding.Location {
		at := original
		for _, step := range yamlnode.PathOf(steps).From(original) {
			at = step.Node()
		}
		return c.locationOf(at)
	}}
}

func dropNulls(mapping *yaml.Node) {
	for _, key := range yamlnode.Keys(mapping) {
		if value := yamlnode.Get(mapping, key); yamlnode.IsNull(value) {
			yamlnode.Delete(mapping, key)
		} else if yamlnode.IsMapping(value) {
			dropNulls(value)
		}
	}
}

// markGenerated adds the annotation that makes kustomize leave the namespaces of a chart's objects alone.
func markGenerated(objects []byte) ([]byte, error) {
	nodes, err := kio.FromBytes(objects)
	for _, n := range nodes {
		err = cmp.Or(err, n.PipeE(kyaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true")))
	}
	if err != nil {
		return nil, errors.New("a chart's objects cannot be read") // the cause may quote them
	}
	text, err := kio.StringAll(nodes)
	return []byte(text), err
}

// releaseAt finds the release whose virtual file is at a real path, or nil.
func (b *build) releaseAt(real string) *renderedChart {
	for _, r := range b.releases {
		if r.file.real == real {
			return r
		}
	}
	return nil
}
