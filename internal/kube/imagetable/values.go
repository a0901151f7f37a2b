package imagetable

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// asValues reads a chart's values. They have no schema, so an image is recognized by its key and its shape.
func asValues(_, values *yaml.Node) []Field {
	var s valuesSearch
	s.search("", "", values)
	shared := sharedRegistryOf(values)
	for i := range s.found {
		s.found[i].InValues = true
		shared.applyTo(&s.found[i])
	}
	return s.found
}

type valuesSearch struct{ found []Field }

// notImages are the keys of free-form maps. A key called image in them is not an image that the chart deploys.
var notImages = []string{"env", "annotations", "podAnnotations", "labels", "podLabels", "data", "stringData"}

func (s *valuesSearch) search(parentKey, key string, n *yaml.Node) {
	for _, item := range yamlnode.Items(n) {
		s.search(parentKey, key, item)
	}
	if !yamlnode.IsMapping(n) || slices.Contains(notImages, key) {
		return
	}
	calledImage := isImageKey(key) || key == "images" || parentKey == "images"
	inParts := fieldOfParts(calledImage, key, n)
	if inParts.Node != nil {
		s.found = append(s.found, inParts)
	}
	for childKey, value := range yamlnode.Entries(n) {
		if value != inParts.Node && isWholeImage(key, childKey, value) {
			s.found = append(s.found, Field{Node: value})
		}
		s.search(key, childKey, value)
	}
}

// isImageKey reports whether a key ends in "image", as image, initImage and sidecar_image do.
func isImageKey(key string) bool { return strings.HasSuffix(strings.ToLower(key), "image") }

func isWholeImage(parentKey, key string, n *yaml.Node) bool {
	if key != "image" && !isImageKey(key) && parentKey != "images" || !mayBeImage(n) {
		return false
	}
	isPart := slices.Contains(registryKeys, key) || slices.Contains(digestKeys, key)
	return key == "image" || strings.ContainsAny(n.Value, "/:") && !isPart
}

// mayBeImage reports whether a node has the form of an image. The tag may be a placeholder,
// and so may a part of a name that contains a slash.
func mayBeImage(n *yaml.Node) bool {
	if n == nil || n.Tag != yamlnode.StringTag || image.IsPicture(n.Value) || strings.Contains(n.Value, "://") {
		return false
	}
	name := image.Split(n.Value).Name
	return image.Check(name) == nil || placeholder.In(name, placeholder.Variable) && strings.Contains(name, "/")
}

func mayStartImage(text string) bool {
	return mayBeImage(yamlnode.NewString(strings.TrimSuffix(text, "/") + "/name"))
}

// fieldOfParts reads a mapping that has separate fields for an image's parts, such as repository and tag.
// It returns the zero Field if the mapping is not an image.
func fieldOfParts(calledImage bool, key string, mapping *yaml.Node) Field {
	repository := scalarAt(mapping, []string{"repository", "repo", "imageRepository"})
	text := scalarAt(mapping, []string{"image", "imageName"})
	hasVersion := scalarAt(mapping, []string{"tag", "imageTag", "digest"}) != nil
	if text != nil && yamlnode.Text(repository) == "" {
		repository = nil
	}
	var f Field
	switch {
	case repository != nil && text != nil:
		isOfImages := calledImage || hasVersion && !isSourceCode(key, repository.Value)
		f = joined(registryIn(mapping), repository, text, isOfImages)
	case repository != nil && calledImage:
		f.Node = repository
	case repository != nil && hasVersion && !isSourceCode(key, repository.Value):
		f = underOtherKey(key, mapping, repository)
	case text != nil && (hasVersion || registryIn(mapping) != nil):
		f.Node = text
	case text == nil && repository == nil && calledImage && (hasVersion || isImageKey(key)):
		f.Node = yamlnode.Get(mapping, "name")
	}
	if !mayBeImage(f.Node) {
		return Field{}
	}
	f.parts = partsIn(mapping)
	return f
}

// joined reads a repository and a name that are separate fields. The whole name is a guess:
// most charts put a slash between the two, but not all.
func joined(registry, repository, name *yaml.Node, isOfImages bool) Field {
	start := strings.TrimSuffix(yamlnode.Text(repository), "/")
	isPrefix := mayStartImage(start) && (isOfImages || image.HasHost(start+"/") && !isSourceCode("", start))
	if !isPrefix || image.HasHost(name.Value) {
		return Field{}
	}
	if registry != nil {
		start = strings.TrimSuffix(registry.Value, "/") + "/" + start
	}
	return Field{Node: name, Prefix: start, NameIsGuess: true}
}

// underOtherKey reads a repository and a tag whose key does not say that they are an image.
// A repository of one word could be of any sort, unless the key repeats it or a sibling field is about images.
func underOtherKey(key string, mapping, repository *yaml.Node) Field {
	switch {
	case strings.Contains(repository.Value, "/"),
		registryIn(mapping) != nil,
		scalarAt(mapping, []string{"pullPolicy", "imagePullPolicy"}) != nil:
		return Field{Node: repository}
	case scalarAt(mapping, []string{"owner", "org", "organization", "url", "branch", "path"}) != nil:
		return Field{}
	}
	return Field{Node: repository, NameIsGuess: !strings.EqualFold(key, repository.Value)}
}

// isSourceCode reports whether a repository holds git history, charts or backups, and not images.
func isSourceCode(key, repository string) bool {
	host, _, _ := strings.Cut(repository, "/")
	inKey := func(word string) bool { return strings.Contains(strings.ToLower(key), word) }
	return strings.HasSuffix(repository, ".git") ||
		slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org"}, host) ||
		slices.ContainsFunc([]string{"git", "chart", "source", "backup"}, inKey)
}
