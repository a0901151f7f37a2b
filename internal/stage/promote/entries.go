package promote

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// entries is the images list of one kustomization, or the rules of a function, for editing.
type entries struct {
	source *yamltext.Source
	trees  []*yamltext.Tree
	// root is nil if the kustomization cannot be read.
	root *yaml.Node
	// isEdited holds the entries that have been edited. If an image is still wrong, its entry matches only some of
	// the uses, so another entry is added.
	isEdited map[*yaml.Node]bool
}

func readEntries(source *yamltext.Source) *entries {
	e := &entries{source: source, isEdited: map[*yaml.Node]bool{}}
	for _, document := range source.Documents() {
		tree := document.Parse().Edit()
		e.trees = append(e.trees, tree)
		if e.root == nil && yamlnode.IsMapping(tree.Root) {
			e.root = tree.Root
		}
	}
	return e
}

// all returns the entries in the order in which kustomize applies them. The key imageTags is an older name.
func (e *entries) all() []*yaml.Node {
	images := yamlnode.Items(yamlnode.Get(e.root, "images"))
	imageTags := yamlnode.Items(yamlnode.Get(e.root, "imageTags"))
	return slices.Concat(images, imageTags)
}

func changeOf(entry *yaml.Node) image.Reference {
	return image.Reference{
		Name:   yamlnode.TextAt(entry, "newName"),
		Tag:    yamlnode.TextAt(entry, "newTag"),
		Digest: yamlnode.TextAt(entry, "digest"),
	}
}

func resultOf(entry *yaml.Node) image.Reference {
	return image.Split(yamlnode.TextAt(entry, "name")).With(changeOf(entry))
}

// matchedName returns the image name that an entry matches.
func matchedName(entry *yaml.Node) string { return image.Split(yamlnode.TextAt(entry, "name")).Name }

// set edits or adds an entry, so that the change applies to the images that are built with a name.
func (e *entries) set(name string, change image.Reference) {
	if e.root == nil {
		return
	}
	entry := e.decider(name)
	if entry == nil || e.isEdited[entry] {
		entry = e.add(name)
	}
	e.edit(entry, change)
}

func (e *entries) edit(entry *yaml.Node, change image.Reference) {
	e.isEdited[entry] = true
	if change.Name != "" {
		yamlnode.SetAfter(entry, "name", "newName", change.Name)
	}
	if change.Tag != "" || change.Digest != "" {
		setOrDelete(entry, "newTag", change.Tag)
		setOrDelete(entry, "digest", change.Digest)
	}
}

// decider returns the last entry whose result has a name, or nil.
func (e *entries) decider(name string) *yaml.Node {
	for _, entry := range slices.Backward(e.all()) {
		if resultOf(entry).Name == name {
			return entry
		}
	}
	return nil
}

// renamer returns the entry that renames alias to name. It is nil if there is none, or a later one matches name.
func (e *entries) renamer(alias, name string) *yaml.Node {
	for _, entry := range slices.Backward(e.all()) {
		switch matched := matchedName(entry); {
		case matched == name:
			return nil
		case matched == alias && resultOf(entry).Name == name:
			return entry
		}
	}
	return nil
}

func (e *entries) add(name string) *yaml.Node {
	entry := yamlnode.NewMapping()
	yamlnode.Set(entry, "name", yamlnode.NewString(name))
	if !yamlnode.IsList(yamlnode.Get(e.root, "images")) {
		yamlnode.Set(e.root, "images", yamlnode.NewList())
	}
	list := yamlnode.Get(e.root, "images")
	list.Content = append(list.Content, entry)
	return entry
}

func setOrDelete(entry *yaml.Node, key, value string) {
	if value == "" {
		yamlnode.Delete(entry, key)
	} else {
		yamlnode.Set(entry, key, yamlnode.NewString(value))
	}
}

// write returns the edited text. A document whose edits cannot be written is returned unchanged, with an error.
func (e *entries) write() (pieces []yamltext.Piece, err error) {
	for _, tree := range e.trees {
		piece, failure := tree.Piece()
		if failure != nil {
			err = failure
		}
		pieces = append(pieces, piece)
	}
	return pieces, err
}
