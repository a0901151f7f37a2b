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

// Node is where the step arrives.
func (s Step) Node() *yaml.Node { return s.Parent.Content[s.Index] }

// Key is the key of a step into a mapping.
func (s Step) Key() string { return s.Label().Value }

// Label is the node that names the step: the key in a mapping, or the item in a list.
func (s Step) Label() *yaml.Node {
	if IsMapping(s.Parent) {
		return s.Parent.Content[s.Index-1]
	}
	return s.Node()
}

// StepsBetween is the way from a node to one below it.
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

// Follow goes as far along a path as the tree allows, and returns the rest.
// Keys may be written .key or [key], and may themselves hold dots.
func Follow(n *yaml.Node, path string) (reached *yaml.Node, rest string) {
	return (*Index)(nil).Follow(n, path)
}

// Follow is as the function of that name.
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
	reached, rest = n, path
	for end := 1; end <= len(path) && IsMapping(n); end++ {
		key, after := path[:end], path[end:]
		if after != "" && after[0] != '.' && after[0] != '[' || path[0] == '[' && path[end-1] != ']' {
			continue
		}
		if path[0] == '[' {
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

// Position is where the parser saw a node start.
type Position struct{ Line, Column int }

// PositionOf is zero for a node that an edit added.
func PositionOf(n *yaml.Node) Position { return Position{n.Line, n.Column} }

// Path is a way down a tree that, unlike steps, does not keep the tree alive.
type Path []PathElement

// PathElement is a key of a mapping, or with InList an index.
type PathElement struct {
	Key    string
	Index  int
	InList bool
}

// PathOf is the route that steps take.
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

// From takes the route in a tree, as far as it leads.
func (r Path) From(n *yaml.Node) []Step { return (*Index)(nil).Take(r, n) }

// Take is Route.From.
func (x *Index) Take(r Path, n *yaml.Node) (steps []Step) {
	for _, element := range r {
		step := Step{n, element.Index}
		if !element.InList {
			step.Index = x.IndexOf(n, element.Key) + 1
		}
		if element.InList && element.Index >= len(Items(n)) || !element.InList && step.Index == 0 {
			break
		}
		steps, n = append(steps, step), step.Node()
	}
	return steps
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// UnescapePointer gives the key that one token of a JSON pointer stands for.
func UnescapePointer(token string) string { return pointerEscapes.Replace(token) }
