package imagetable

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// asValues reads a chart's values. They have no schema, so an image is known by its key and its shape.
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

// notImages are the keys of free text, in which a key called image is for some program to read.
var notImages = []string{"env", "annotations", "podAnnotations", "labels", "podLabels", "data", "stringData"}

func (s *valuesSearch) search(parentKey, key string, n *yaml.Node) {
	for _, item := range yamlnode.Items(n) {
		s.search(parentKey, key, item)
	}
	if !yamlnode.IsMapping(n) || slices.Contains(notImages, key) {
		return
	}
	apart := fieldOfParts(isImageKey(key) || key == "images" || parentKey == "images", key, n)
	if apart.Node != nil {
		s.found = append(s.found, apart)
	}
	for childKey, value := range yamlnode.Entries(n) {
		if value != apart.Node && isWholeImage(key, childKey, value) {
			s.found = append(s.found, Field{Node: value})
		}
		s.search(key, childKey, value)
	}
}

// isImageKey holds for image, initImage and sidecar_image.
func isImageKey(key string) bool { return strings.HasSuffix(strings.ToLower(key), "image") }

func isWholeImage(parentKey, key string, n *yaml.Node) bool {
	if key != "image" && !isImageKey(key) && parentKey != "images" || !mayBeImage(n) {
		return false
	}
	return key == "image" || strings.ContainsAny(n.Value, "/:") && !slices.Contains(registryKeys, key) && !slices.Contains(digestKeys, key)
}

// mayBeImage lets the tag be a placeholder, and so the start of a name that has a path.
func mayBeImage(n *yaml.Node) bool {
	if n == nil || n.Tag != yamlnode.StringTag || image.IsPicture(n.Value) {
		return false
	}
	name := image.Split(n.Value).Name
	return !strings.Contains(n.Value, "://") && (image.Check(name) == nil || placeholder.In(name, placeholder.Variable) && strings.Contains(name, "/"))
}

func mayStartImage(text string) bool {
	return mayBeImage(yamlnode.NewString(strings.TrimSuffix(text, "/") + "/name"))
}

// fieldOfParts reads a mapping that has an image's parts apart. The field has no node if it is none.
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
		f = joined(registryIn(mapping), repository, text, calledImage || hasVersion && !isSourceCode(key, repository.Value))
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

// joined reads a repository and a name that stand side by side. Most charts put a slash between the two, but not all.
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
// One word could be any sort of repository, unless the key repeats it or a neighbour speaks of images.
func underOtherKey(key string, mapping, repository *yaml.Node) Field {
	switch {
	case strings.Contains(repository.Value, "/"), registryIn(mapping) != nil, scalarAt(mapping, []string{"pullPolicy", "imagePullPolicy"}) != nil:
		return Field{Node: repository}
	case scalarAt(mapping, []string{"owner", "org", "organization", "url", "branch", "path"}) != nil:
		return Field{}
	}
	return Field{Node: repository, NameIsGuess: !strings.EqualFold(key, repository.Value)}
}

// isSourceCode tells a repository of git, of charts or of backups from one of images.
func isSourceCode(key, repository string) bool {
	host, _, _ := strings.Cut(repository, "/")
	inKey := func(word string) bool { return strings.Contains(strings.ToLower(key), word) }
	return strings.HasSuffix(repository, ".git") || slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org"}, host) ||
		slices.ContainsFunc([]string{"git", "chart", "source", "backup"}, inKey)
}

// inlineValues are values that an object holds as one text.
type inlineValues struct {
	node *yaml.Node
	tree *yamltext.Tree
}

func asValuesText(_, n *yaml.Node) []Field {
	documents := (&yamltext.Source{Text: []byte(yamlnode.Text(n))}).Documents()
	if len(documents) != 1 {
		return nil
	}
	inline := &inlineValues{node: n, tree: documents[0].Parse().Edit()}
	fields := asValues(nil, inline.tree.Root)
	for i := range fields {
		fields[i].within = inline
	}
	return fields
}

func (v *inlineValues) write() error {
	piece, err := v.tree.Piece()
	if err == nil {
		yamlnode.SetText(v.node, string(yamltext.Join([]yamltext.Piece{piece})))
	}
	return err
}

// asParameters reads Argo CD's list of values, whose names are paths such as image.tag.
func asParameters(_, list *yaml.Node) []Field {
	values := yamlnode.NewMapping()
	for _, parameter := range yamlnode.Items(list) {
		value := yamlnode.Get(parameter, "value")
		if yamlnode.Text(value) != "" {
			graft(values, strings.Split(yamlnode.TextAt(parameter, "name"), "."), value)
		}
	}
	fields := asValues(nil, values)
	for _, f := range fields {
		if f.parts != nil {
			f.parts.parent = nil // that mapping is no part of the object
		}
	}
	return fields
}

// graft puts the node itself at the end of a path, so that an edit of it reaches the object.
func graft(mapping *yaml.Node, path []string, value *yaml.Node) {
	if !yamlnode.IsMapping(mapping) {
		return
	}
	if len(path) == 1 {
		yamlnode.Delete(mapping, path[0])
		yamlnode.Set(mapping, path[0], value)
		return
	}
	if yamlnode.Get(mapping, path[0]) == nil {
		yamlnode.Set(mapping, path[0], yamlnode.NewMapping())
	}
	graft(yamlnode.Get(mapping, path[0]), path[1:], value)
}
