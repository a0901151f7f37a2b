package gatekeeper

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/gatekeeper/rego"
	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/stored"
)

// tree is the part of data.inventory that has some kinds.
type tree struct {
	root       ast.Value
	objects    int
	hasSecrets bool
	// placed has the names of the objects whose namespace is known.
	placed map[string]bool
}

// treeOf takes the names of kinds with spaces between them, or none for all. It is built once for a cluster.
var treeOf = check.Derive(func(cluster *check.View, kinds string) (t tree) {
	installed := installationOf(cluster)
	root := map[string]any{}
	t.placed = map[string]bool{}
	for kind := range strings.SplitSeq(kinds, " ") {
		for _, e := range cluster.OfKind(kind) {
			if !installed.syncs(e.GroupKind(), e.StoredNamespace()) || e.Name == "" {
				continue
			}
			place := rego.ObjectKey{Namespace: e.StoredNamespace(), APIVersion: e.APIVersion, Kind: e.Kind, Name: e.Name}
			put(root, place.Path(), stored.Content(cluster, e))
			t.objects++
			if e.ScopedNamespace() != "" {
				t.placed[e.Name] = true
			}
			t.hasSecrets = t.hasSecrets || e.Kind == "Secret"
		}
	}
	t.root = ast.MustInterfaceToValue(root) // it has only JSON's types
	return t
})

func put(parent map[string]any, path []string, object policy.Object) {
	for _, key := range path[:len(path)-1] {
		if parent[key] == nil {
			parent[key] = map[string]any{}
		}
		parent = parent[key].(map[string]any)
	}
	parent[path[len(path)-1]] = object
}

// inventory is data.inventory for one request, and notes what it is asked.
// It lacks the request's own object, which Gatekeeper has not yet seen when that is created.
type inventory struct {
	request *policy.Request
	// kinds are those that the program can read, or nil for any.
	kinds []string

	wasRead, gaveSecrets bool
	// lacking says why the first look-up that could not be answered may find something else in a cluster.
	lacking error
}

var (
	errNoneAtHand = errors.New("it looks up an object in data.inventory, and the input has none of its kind there")
	errNotAmong   = errors.New("it looks up an object in data.inventory that is not in the input")
)

func (inv *inventory) read(path []string) (ast.Value, int) {
	r, asked := inv.request, rego.ObjectKeyOf(path)
	own := rego.ObjectKey{Namespace: r.Namespace, Name: r.Name}
	own.APIVersion, own.Kind = r.Kind.ToAPIVersionAndKind()
	t := treeOf(r.Cluster, cmp.Or(asked.Kind, strings.Join(inv.kinds, " ")))
	inv.wasRead = true
	inv.gaveSecrets = inv.gaveSecrets || t.hasSecrets
	// An object that leaves its namespace open is taken to land beside the others that do.
	asksForNeighbours := asked.Namespace == r.Namespace && len(t.placed) > 0
	mayFindItself := t.placed[r.Name] && (asked.Kind == own.Kind || asked.Kind == "")
	if r.Namespace != "" && !r.NamespaceKnown && (asksForNeighbours || mayFindItself) {
		inv.lacking = cmp.Or(inv.lacking, policy.ErrOpenNamespace)
	}

	value, ownPath := find(t.root, path), own.Path()
	switch {
	case asked == own:
		return nil, 0
	case asked.Name != "" && find(t.root, asked.Path()) == nil:
		inv.lacking = cmp.Or(inv.lacking, inv.whyLacking(asked, t))
	case len(path) < len(ownPath) && slices.Equal(path, ownPath[:len(path)]) && find(t.root, ownPath) != nil:
		value = without(value.(ast.Object), ownPath[len(path):])
	}
	if asked.Name != "" {
		return value, 1
	}
	return value, t.objects
}

// whyLacking is nil for an object that Gatekeeper would not have either.
func (inv *inventory) whyLacking(asked rego.ObjectKey, t tree) error {
	kind := schema.FromAPIVersionAndKind(asked.APIVersion, asked.Kind).GroupKind()
	path := asked.Path()
	switch {
	case !installationOf(inv.request.Cluster).syncs(kind, asked.Namespace):
		return nil
	case asked.Kind == "Namespace" && asked.Name == inv.request.Namespace: // any other name may be a secret
		return fmt.Errorf("it needs the Namespace %q, which is not in the input", asked.Name)
	case find(t.root, path[:len(path)-1]) == nil:
		return errNoneAtHand
	}
	return errNotAmong
}

// find is nil for a path that leads nowhere.
func find(value ast.Value, path []string) ast.Value {
	for _, key := range path {
		step := ast.StringTerm(key)
		if _, isList := value.(*ast.Array); isList {
			step = ast.NumberTerm(json.Number(key))
		}
		var err error
		if value, err = value.Find(ast.Ref{step}); err != nil {
			return nil
		}
	}
	return value
}

// without copies only what lies on the path to the object that it leaves out. It is nil if nothing is left.
func without(parent ast.Object, path []string) ast.Value {
	rest := ast.NewObject()
	parent.Foreach(func(key, value *ast.Term) {
		if key.Value != ast.String(path[0]) {
			rest.Insert(key, value)
		} else if len(path) > 1 {
			if others := without(value.Value.(ast.Object), path[1:]); others != nil {
				rest.Insert(key, ast.NewTerm(others))
			}
		}
	})
	if rest.Len() == 0 {
		return nil
	}
	return rest
}

// weigh sorts the answer of a program that has read the inventory, of which a repository may have only a part.
// A violation is sure if it needs no inventory, or if it goes away with the objects at hand, which then cause it.
func (inv *inventory) weigh(
	program *rego.Program, in rego.Input, messages []string, open error,
) (sure, doubted []string, _ error) {
	if len(messages) == 0 && inv.lacking == nil {
		return nil, nil, open
	}
	blind := in
	blind.Unknowns = append([]rego.Unknown{rego.UnknownInventory(inv.lacking)}, in.Unknowns...)
	sure, undecided := program.Run(blind)
	isSure := func(message string) bool { return slices.Contains(sure, message) }
	doubted = slices.DeleteFunc(slices.Clone(messages), isSure)
	switch {
	case errors.Is(inv.lacking, errNotAmong) && len(messages) > 0: // others of its kind are, so it may be a typo
		return sure, doubted, open
	case inv.lacking != nil:
		return sure, nil, undecided
	}

	emptied, readsList := in, false
	emptied.Inventory = func(path []string) (ast.Value, int) {
		if rego.ObjectKeyOf(path).Name == "" {
			readsList = true
			return ast.NewObject(), 0
		}
		return inv.read(path)
	}
	if left, _ := program.Run(emptied); readsList && len(slices.DeleteFunc(left, isSure)) > 0 {
		return sure, doubted, open
	}
	return messages, nil, open
}
