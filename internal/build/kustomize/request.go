package kustomize

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Request is a build that a controller makes, with settings of its own added to the kustomization.
type Request struct {
	Folder string
	// Resources are the entries of the kustomization that is made up for a folder without one.
	Resources []string
	// Added is a mapping in the form of a kustomization, or nil. Its texts replace the folder's, and its lists add to them.
	Added *yaml.Node
	// ReplacesImages says that an added image takes the place of the folder's entry, except for a part that is *.
	ReplacesImages bool
	// Locate gives the place of what some steps lead to from Added. With no steps, it is that of the request itself.
	Locate func(steps []yamlnode.Step) finding.Place
	// Boundary is the real path of a folder in which any file may be read. If it is empty, kustomize's own restriction holds.
	Boundary string
	// WithoutHelm says that the controller refuses helmCharts.
	WithoutHelm bool
}

// Build makes the unit of a request, which the caller names. A fault in what was added is a gitops/invalid.
func Build(input *load.Input, request Request) (*unit.Unit, error) { return request.build(input, nil) }

// Transform gives a built unit's objects to a request that has no folder, as a post-renderer does.
func Transform(input *load.Input, u *unit.Unit, request Request) error {
	request.Folder = filepath.Join(input.Root(), "(post-renderer)")
	given := map[string]*yamltext.Source{}
	before := &unit.Unit{Maps: u.Maps}
	for i, source := range u.Sources {
		request.Resources = append(request.Resources, strconv.Itoa(i)+".yaml")
		given[filepath.Join(request.Folder, request.Resources[i])] = source
	}
	transformed, err := request.build(input, &handed{unit: before, sources: given})
	if err != nil {
		return err
	}
	u.Findings, u.Missing = append(u.Findings, transformed.Findings...), max(u.Missing, transformed.Missing)
	if transformed.Missing != unit.TheBuild {
		u.Replace(transformed.Sources, transformed.Maps)
	}
	return nil
}

// handed is objects that a build is given in place of files, by the paths that are made up for them.
type handed struct {
	unit    *unit.Unit
	sources map[string]*yamltext.Source
}

func (r *Request) build(input *load.Input, given *handed) (*unit.Unit, error) {
	path, madeUp := load.KustomizationIn(input.Files, r.Folder), map[string][]byte{}
	if path == "" {
		path = filepath.Join(r.Folder, manifest.KustomizationNames[0])
		madeUp[filepath.Join(input.Files.RealPath(r.Folder), filepath.Base(path))], _ = json.Marshal(types.Kustomization{Resources: r.Resources}) // texts always encode
	}
	if given != nil {
		for name, source := range given.sources {
			madeUp[name] = source.Text
		}
	}
	p := newProject(input.Over(files.With(input.Files, madeUp)))
	p.request, p.handed = r, given
	root := p.read(path)
	if root == nil {
		return r.refused("%s is not a kustomization that kustomize can read; give it another name", path), nil
	}
	if outside := p.fileOutside(); outside != "" {
		return r.refused("%s lies outside the repository", outside), nil
	}
	u, err := p.unitOf(root)
	if err != nil {
		return nil, err
	}
	u.Name, u.Reads = "", slices.Concat(slices.Sorted(maps.Keys(p.layers)), slices.Sorted(maps.Keys(p.files)))
	isMadeUp := func(path string) bool { return path != "" && madeUp[p.input.Files.RealPath(path)] != nil }
	u.Relocate(func(place finding.Place) finding.Place {
		if isMadeUp(place.File) {
			return r.Locate(nil)
		}
		if isMadeUp(place.Origin) {
			place.Origin = ""
		}
		return place
	})
	r.blameAdditions(input, p, root, u)
	return u, nil
}

func (r *Request) refused(format string, args ...any) *unit.Unit {
	return &unit.Unit{Missing: unit.TheBuild, Findings: []finding.Finding{finding.New(finding.GitOpsInvalid, format, args...).In(r.Locate(nil))}}
}

// fileOutside is a file that the build would read beyond its boundary, or "".
func (p *project) fileOutside() string {
	for _, real := range slices.Sorted(maps.Keys(p.files)) {
		if p.request.Boundary != "" && !files.Holds(p.request.Boundary, real) && !p.input.Cache.Holds(p.input.Files, real) {
			return p.files[real].path
		}
	}
	return ""
}

// blameAdditions gives the failures that the request brings about to the request.
func (r *Request) blameAdditions(input *load.Input, p *project, root *layer, u *unit.Unit) {
	for i, f := range u.Findings {
		if f.Rule() != finding.KustomizeBuild {
			continue
		}
		site := f.Site()
		isVague := site.File == root.path && len(site.Route) == 0
		if isVague && r.buildsWithoutAdditions(input) {
			u.Findings[i] = f.WithRule(finding.GitOpsInvalid).In(r.Locate(nil))
		} else if p.files[input.Files.RealPath(site.File)] == nil {
			u.Findings[i] = f.WithRule(finding.GitOpsInvalid)
		}
	}
}

func (r Request) buildsWithoutAdditions(input *load.Input) bool {
	if yamlnode.IsEmpty(r.Added) {
		return false
	}
	r.Added = nil
	u, err := Build(input, r)
	return err == nil && u.Missing != unit.TheBuild
}

// add puts a request's settings into its root, as `kustomize edit` would.
func (l *layer) add(request *Request) {
	l.added = manifest.Elsewhere(cmp.Or(request.Added, yamlnode.NewMapping()), request.Locate)
	var added types.Kustomization
	yamlnode.Decode(l.added.Node, &added) // a field of the wrong type is reported on the object that has it
	l.Namespace = cmp.Or(added.Namespace, l.Namespace)
	l.NamePrefix, l.NameSuffix = cmp.Or(added.NamePrefix, l.NamePrefix), cmp.Or(added.NameSuffix, l.NameSuffix)
	l.Components, l.Patches = append(l.Components, added.Components...), append(l.Patches, added.Patches...)
	l.Labels, l.Replicas = append(l.Labels, added.Labels...), append(l.Replicas, added.Replicas...)
	l.CommonLabels = merged(l.CommonLabels, added.CommonLabels)
	l.CommonAnnotations = merged(l.CommonAnnotations, added.CommonAnnotations)
	for _, image := range added.Images {
		l.addImage(image, request.ReplacesImages)
	}
	if l.CheckEmpty() != nil {
		l.Namespace = "none" // a controller takes an empty kustomization, which kustomize would refuse
	}
}

func merged(own, added map[string]string) map[string]string {
	if own == nil {
		return added
	}
	maps.Copy(own, added)
	return own
}

func (l *layer) addImage(image types.Image, replaces bool) {
	i := slices.IndexFunc(l.Images, func(own types.Image) bool { return own.Name == image.Name })
	if i < 0 {
		i, l.Images = len(l.Images), append(l.Images, types.Image{Name: image.Name})
	}
	own := &l.Images[i]
	set := func(part *string, to string) {
		if to != "*" {
			*part = to
		}
	}
	if replaces || image.NewName != "" {
		set(&own.NewName, image.NewName)
	}
	if replaces || image.NewTag != "" || image.Digest != "" {
		set(&own.NewTag, image.NewTag)
		set(&own.Digest, image.Digest)
	}
}

// roots has the kustomization's document, and then what a request added to it.
func (l *layer) roots() []*manifest.Object {
	if l.added == nil {
		return l.file.roots()
	}
	return append(l.file.roots(), l.added)
}
