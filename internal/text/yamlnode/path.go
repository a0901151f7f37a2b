package yamlnode

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Step is one move down a tree, to Parent.Content[Index].
type Step struct {
	Parent *yaml.Node
	Index  int
}

// Node returns the node that the step leads to.
func (s Step) Node() *yaml.Node { return s.Parent.Content[s.Index] }

// Key returns the key of a step into a mapping.
func (s Step) Key() string { return s.Label().Value }

// Label returns the node that names the step: the key in a mapping, or the item in a list.
func (s Step) Label() *yaml.Node {
	if IsMapping(s.Parent) {
		return s.Parent.Content[s.Index-1]
	}
	return s.Node()
}

// StepsBetween returns the steps from a node down to one of its descendants, or nil if to is not below from.
func StepsBetween(from, to *yaml.Node) []Step {
	steps, _ := search(from, to)
	slices.Reverse(steps)
	return steps
}

func search(from, to *yaml.Node) (reversed []Step, found bool) {
	if from == to {
		return nil, true
	}
	for i, child := range from.Content {
		if IsMapping(from) && i%2 == 0 {
			continue
		}
		if below, found := search(child, to); found {
			return append(below, Step{from, i}), true
		}
	}
	return nil, false
}

// FormatPath writes steps as Kubernetes does: spec.containers[0].env, labels[example.com/key].
func FormatPath(steps []Step) string {
	var path string
	for _, step := range steps {
		if IsList(step.Parent) {
			path += "[" + strconv.Itoa(step.Index) + "]"
		} else {
			path = JoinPath(path, step.Key())
		}
	}
	return path
}

// JoinPath adds a key to a path.
func JoinPath(path, key string) string {
	switch {
	case key == "" || strings.ContainsAny(key, ".[]"):
		return path + "[" + key + "]"
	case path == "":
		return key
	}
	return path + "." + key
}

// Follow goes down a path as far as the tree allows. It returns the node that it reached and the rest of the path.
// Keys may be written .key or [key], and may themselves contain dots.
func Follow(n *yaml.Node, path string) (reached *yaml.Node, rest string) {
	return (*Index)(nil).Follow(n, path)
}

// Follow is like the function [Follow], but uses the index.
func (x *Index) Follow(n *yaml.Node, path string) (reached *yaml.Node, rest string) {
	path = strings.TrimPrefix(path, ".")
	if path == "" {
		return n, ""
	}
	if IsList(n) {
		digits, after, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		if i, err := strconv.Atoi(digits); err == nil && i >= 0 && i < len(n.Content) {
			return x.Follow(n.Content[i], after)
		}
	}
	// A key may contain dots and brackets, so try every end of the first key, and keep the one that leads furthest.
	reached, rest = n, path
	bracketed := path[0] == '['
	for end := 1; end <= len(path) && IsMapping(n); end++ {
		key, after := path[:end], path[end:]
		atSeparator := after == "" || after[0] == '.' || after[0] == '['
		if !atSeparator || bracketed && path[end-1] != ']' {
			continue
		}
		if bracketed {
			key = key[1 : end-1]
		}
		if i := x.IndexOf(n, key); i >= 0 {
			if deeper, remaining := x.Follow(n.Content[i+1], after); len(remaining) < len(rest) {
				reached, rest = deeper, remaining
			}
		}
	}
	return reached, rest
}

// Path is the keys and indexes that lead down a tree. Unlike a []Step, it does not keep the tree in memory.
type Path []PathElement

// PathElement is a key of a mapping or, if InList is set, an index of a list.
type PathElement struct {
	Key    string
	Index  int
	InList bool
}

// PathOf converts steps to a Path.
func PathOf(steps []Step) Path {
	path := make(Path, len(steps))
	for i, step := range steps {
		if IsList(step.Parent) {
			path[i] = PathElement{Index: step.Index, InList: true}
		} else {
			path[i] = PathElement{Key: step.Key()}
		}
	}
	return path
}

// From follows the path down from n, and returns the steps as far as they exist.
func (p Path) From(n *yaml.Node) []Step { return (*Index)(nil).Steps(p, n) }

// Steps is like [Path.From], but uses the index.
func (x *Index) Steps(path Path, n *yaml.Node) (steps []Step) {
	for _, element := range path {
		step := Step{n, element.Index}
		exists := element.Index < len(Items(n))
		if !element.InList {
			step.Index = x.IndexOf(n, element.Key) + 1
			exists = step.Index > 0
		}
		if !exists {
			break
		}
		steps = append(steps, step)
		n = step.Node()
	}
	return steps
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// UnescapePointer converts one token of a JSON pointer to the key that it names.
func UnescapePointer(token string) string { return pointerEscapes.Replace(token) }
