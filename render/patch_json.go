package render

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// operation is one step of an RFC 6902 patch. It is implemented here because the
// libraries for JSON patches convert to JSON, which loses comments and the order of keys.
type operation struct {
	op, path, from string
	value          *yaml.Node
}

func readOperations(list *yaml.Node) (operations []operation, err error) {
	for i, item := range list.Content {
		o := operation{
			op:    yamlnode.TextAt(item, "op"),
			path:  yamlnode.TextAt(item, "path"),
			from:  yamlnode.TextAt(item, "from"),
			value: yamlnode.Get(item, "value"),
		}
		takesFrom := o.op == "move" || o.op == "copy"
		switch {
		case o.op == "":
			err = errors.New("op is missing")
		case !strings.HasPrefix(o.path, "/"):
			err = fmt.Errorf("path %q must start with /", o.path)
		case takesFrom && !strings.HasPrefix(o.from, "/"):
			err = fmt.Errorf("from %q must start with /", o.from)
		case o.op == "move" && strings.HasPrefix(o.path, o.from+"/"):
			err = fmt.Errorf("%s cannot move into itself", o.from)
		default:
			err = suggest.OneOf("op", o.op, "add", "remove", "replace", "move", "copy", "test")
		}
		if err == nil && !takesFrom && o.op != "remove" && o.value == nil {
			err = fmt.Errorf("%s needs a value", o.op)
		}
		if err != nil {
			return nil, fmt.Errorf("operation %d: %w", i, err)
		}
		operations = append(operations, o)
	}
	return operations, nil
}

// maxCopied limits the bytes that all patches copy within one object, since each copy can double its size.
const maxCopied = 4 << 20

// copyCount is how many bytes of JSON have been copied within one object.
type copyCount int

var errCopyLimit = errors.New("what the operations copy in this object is over the limit of 4 MiB")

func (c *copyCount) add(value *yaml.Node) error {
	*c += copyCount(len(yamlnode.AppendJSON(nil, value)))
	if *c > maxCopied {
		return errCopyLimit
	}
	return nil
}

func applyOperations(root *yaml.Node, operations []operation, copied *copyCount) error {
	var uncopied *yaml.Node
	for _, o := range operations {
		if o.op == "copy" && uncopied == nil {
			uncopied = yamlnode.Copy(root)
		}
		err := o.apply(root, copied)
		if errors.Is(err, errCopyLimit) {
			*root = *uncopied // writing and checking the oversized object would be slow
		}
		if err != nil {
			return fmt.Errorf("%s %s: %w", o.op, o.path, err)
		}
	}
	return nil
}

func depthOf(n *yaml.Node) (depth int) {
	for _, child := range n.Content {
		depth = max(depth, depthOf(child)+1)
	}
	return depth
}

func (o operation) apply(root *yaml.Node, copied *copyCount) error {
	value := o.value
	if o.op == "move" || o.op == "copy" {
		source, err := locate(root, o.from, true)
		if err != nil {
			return err
		}
		value = source.get()
		if o.op == "move" {
			source.remove()
		} else if err := copied.add(value); err != nil {
			return err
		}
	}
	if value != nil && strings.Count(o.path, "/")+depthOf(value) > yamltext.MaxDepth {
		return fmt.Errorf("the nesting is over the limit of %d levels", yamltext.MaxDepth)
	}
	mustExist := o.op == "remove" || o.op == "replace" || o.op == "test"
	target, err := locate(root, o.path, mustExist)
	switch {
	case err != nil:
		return err
	case o.op == "remove":
		target.remove()
	case o.op == "replace":
		yamlnode.Assign(target.get(), yamlnode.Detach(value))
	case o.op != "test":
		return target.add(yamlnode.Detach(value))
	case !yamlnode.Equal(target.get(), value):
		return failAt(target.get(), "the object has another value")
	}
	return nil
}

// pointerTarget is what a JSON pointer refers to: a key of a mapping or an index of a list, which need not exist.
type pointerTarget struct {
	parent *yaml.Node
	token  string
}

func locate(root *yaml.Node, pointer string, mustExist bool) (pointerTarget, error) {
	tokens := strings.Split(pointer, "/")[1:]
	at := pointerTarget{parent: root}
	for i, token := range tokens {
		at.token = yamlnode.UnescapePointer(token)
		last := i == len(tokens)-1
		if at.get() == nil && (mustExist || !last) {
			return at, failAt(at.parent, "/%s does not exist", strings.Join(tokens[:i+1], "/"))
		}
		if !last {
			at.parent = at.get()
		}
	}
	return at, nil
}

// index returns the token as an index of the parent, from 0 up to and including its length, or else -1.
func (t pointerTarget) index() int {
	if t.token == "-" {
		return len(t.parent.Content)
	}
	if i, err := strconv.Atoi(t.token); err == nil && strconv.Itoa(i) == t.token && i <= len(t.parent.Content) {
		return max(i, -1)
	}
	return -1
}

func (t pointerTarget) get() *yaml.Node {
	if i := t.index(); yamlnode.IsList(t.parent) && i >= 0 && i < len(t.parent.Content) {
		return t.parent.Content[i]
	}
	return yamlnode.Get(t.parent, t.token)
}

func (t pointerTarget) remove() {
	if !yamlnode.Delete(t.parent, t.token) {
		t.parent.Content = slices.Delete(t.parent.Content, t.index(), t.index()+1)
	}
}

func (t pointerTarget) add(value *yaml.Node) error {
	switch {
	case yamlnode.IsMapping(t.parent):
		yamlnode.Set(t.parent, t.token, value)
	case !yamlnode.IsList(t.parent):
		return failAt(t.parent, "its parent is %s", yamlnode.Describe(t.parent))
	case t.index() < 0:
		return failAt(t.parent, "%q is no place in a list of %d", t.token, len(t.parent.Content))
	default:
		t.parent.Content = slices.Insert(t.parent.Content, t.index(), value)
	}
	return nil
}
