package argocd

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// kustomization builds the folder with the source's options, which Argo CD adds by `kustomize edit`.
func (s *source) kustomization() (unit.Built, error) {
	path := load.KustomizationIn(s.files(), s.folder)
	if path == "" {
		const message = "the source has kustomize options, but %s has no kustomization"
		return unit.Built{}, s.Invalid(s.get("kustomize"), message, s.text("path"))
	}
	var own *yaml.Node
	if isSet(s.get("kustomize")) {
		own, _ = s.ReadFile(path) // the build says why it cannot be read
	}
	added, err := s.kustomizeOptions(own)
	kubeVersion, versionErr := s.kubeVersion("kustomize")
	if err = cmp.Or(err, versionErr); err != nil {
		return unit.Built{}, err
	}
	s.extra.Findings = append(s.extra.Findings, s.checkEdits(own)...)
	whole := s.get("path")
	if isSet(s.get("kustomize")) {
		whole = s.get("kustomize")
	}
	request := kustomize.Request{
		Folder:         s.folder,
		Added:          added,
		ReplacesImages: true,
		Locate:         s.Locator(whole),
		Capabilities: &kustomize.Capabilities{
			KubernetesVersion: kubeVersion,
			APIVersions:       yamlnode.Texts(s.get("kustomize", "apiVersions")),
		},
	}
	// Argo CD's own settings may lift kustomize's restriction to a kustomization's folder.
	if s.cluster.Mentions("LoadRestrictionsNone") {
		request.Boundary = s.top
	}
	return kustomize.Build(s.cluster.Input, request)
}

// option returns one of the source's kustomize options.
func (s *source) option(name string) *yaml.Node { return s.get("kustomize", name) }

// kustomizeOptions converts the source's options into fields to add to own, which is the folder's kustomization.
func (s *source) kustomizeOptions(own *yaml.Node) (*yaml.Node, error) {
	added := yamlnode.NewMapping()
	add := func(key string, value *yaml.Node) {
		if !yamlnode.IsEmpty(value) {
			yamlnode.Put(added, key, value)
		}
	}
	for _, name := range []string{"namespace", "namePrefix", "nameSuffix", "patches"} {
		add(name, s.option(name))
	}
	add("components", newComponents(gitops.Components(s.get("kustomize"), s.files(), s.folder), own))

	labels := s.expandValues(s.option("commonLabels"))
	if !yamlnode.IsTrue(s.option("labelWithoutSelector")) {
		add("commonLabels", labels)
	} else if !yamlnode.IsEmpty(labels) {
		entry := yamlnode.MappingOf("pairs", labels)
		yamlnode.Put(entry, "includeTemplates", s.option("labelIncludeTemplates"))
		add("labels", yamlnode.NewList(entry))
	}
	annotations := s.option("commonAnnotations")
	if yamlnode.IsTrue(s.option("commonAnnotationsEnvsubst")) {
		annotations = s.expandValues(annotations)
	}
	add("commonAnnotations", annotations)

	images, err := convertEach(s.option("images"), s.imageEntry)
	add("images", images)
	replicas, replicasErr := convertEach(s.option("replicas"), s.replicasEntry)
	add("replicas", replicas)
	return added, cmp.Or(err, replicasErr)
}

// newComponents drops the components that the kustomization lists already, as `kustomize edit add component` does.
func newComponents(components, own *yaml.Node) *yaml.Node {
	listed := yamlnode.Texts(yamlnode.Get(own, "components"))
	added := yamlnode.NewList()
	for _, component := range yamlnode.Items(components) {
		if !slices.Contains(listed, component.Value) {
			listed = append(listed, component.Value)
			added.Content = append(added.Content, component)
		}
	}
	return added
}

func convertEach(list *yaml.Node, convert func(*yaml.Node) (*yaml.Node, error)) (*yaml.Node, error) {
	converted := yamlnode.NewList()
	for _, item := range yamlnode.Items(list) {
		entry, err := convert(item)
		if err != nil {
			return nil, err
		}
		converted.Content = append(converted.Content, entry)
	}
	return converted, nil
}

func (s *source) expandValues(mapping *yaml.Node) *yaml.Node {
	expanded := yamlnode.NewMapping()
	for key, value := range yamlnode.Entries(mapping) {
		yamlnode.Put(expanded, key, s.MadeFrom(value, yamlnode.NewString(s.expand(value.Value))))
	}
	return expanded
}

// imageEntry converts [NAME=]IMAGE[:TAG][@DIGEST] into an entry of a kustomization's images.
func (s *source) imageEntry(given *yaml.Node) (*yaml.Node, error) {
	text := s.expand(given.Value)
	name, image, renames := strings.Cut(text, "=")
	if !renames {
		image = name
	}
	image, digest, _ := strings.Cut(image, "@")
	tag := ""
	if colon := strings.LastIndexByte(image, ':'); colon > strings.LastIndexByte(image, '/') {
		image, tag = image[:colon], image[colon+1:]
	}
	if !renames {
		name = image
		image = ""
	}
	if name == "" || name == text {
		f := s.Invalid(given, "the image %q changes nothing, which kustomize refuses", given.Value)
		return nil, f.WithHelp("write IMAGE:TAG, IMAGE@DIGEST or OLD=NEW:TAG")
	}
	entry := s.MadeFrom(given, yamlnode.NewMapping())
	add := func(key, value string) {
		if value != "" {
			yamlnode.Put(entry, key, yamlnode.NewString(value))
		}
	}
	add("name", name)
	add("newName", image)
	add("newTag", tag)
	add("digest", digest)
	return entry, nil
}

// replicasEntry converts an entry of replicas, whose count may be a number or a string.
func (s *source) replicasEntry(given *yaml.Node) (*yaml.Node, error) {
	at := cmp.Or(yamlnode.Get(given, "count"), given)
	count, err := strconv.ParseInt(at.Value, 10, 32)
	switch {
	case s.HasPlaceholder(at.Value):
		return nil, s.Unchecked(at, "the count is filled in later, so the kustomization was not built")
	case err != nil:
		return nil, s.Invalid(at, "the count of replicas must be a whole number")
	}
	return yamlnode.Put(s.Without(given, "count"), "count", s.MadeFrom(at, yamlnode.NewInt(count))), nil
}
