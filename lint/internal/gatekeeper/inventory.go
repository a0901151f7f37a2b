package gatekeeper

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/gatekeeper/rego"
	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/stored"
)

// tree is the part of data.inventory that holds the objects of some kinds.
type tree struct {
	root       ast.Value
	objects    int
	hasSecrets bool
	// withNamespace has the names of the objects that have a known namespace.
	withNamespace map[string]bool
}

// treeOf returns the tree for a space-separated list of kinds, or for all if it is empty. It is built once per cluster.
var treeOf = check.Derive(func(cluster *check.View, kinds string) (t tree) {
	installed := installationOf(cluster)
	root := map[string]any{}
	t.withNamespace = map[string]bool{}
	for kind := range strings.SplitSeq(kinds, " ") {
		for _, e := range cluster.OfKind(kind) {
			if !installed.syncs(e.GroupKind(), e.StoredNamespace()) || e.Name == "" {
				continue
			}
			key := rego.ObjectKey{Namespace: e.StoredNamespace(), APIVersion: e.APIVersion, Kind: e.Kind, Name: e.Name}
			put(root, key.Path(), stored.Content(cluster, e))
			t.objects++
			if e.ScopedNamespace() != "" {
				t.withNamespace[e.Name] = true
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

// inventory is data.inventory for one request. It records what the program reads.
// It lacks the request's own object, since Gatekeeper has not seen an object before it is created.
type inventory struct {
	request *policy.Request
	// kinds lists the kinds that the program can read. It is nil if the program can read any.
	kinds []string

	wasRead, readSecrets bool
	// incomplete is set by the first look-up for which a cluster may have another answer, and says why.
	incomplete error
}

var (
	errKindAbsent   = errors.New("it looks up an object in data.inventory, and the input has none of its kind there")
	errObjectAbsent = errors.New("it looks up an object in data.inventory that is not in the input")
)

// read implements rego.Input.Inventory.
func (inv *inventory) read(path []string) (ast.Value, int) {
	r := inv.request
	asked := rego.ObjectKeyOf(path)
	own := rego.ObjectKey{Namespace: r.Namespace, Name: r.Name}
	own.APIVersion, own.Kind = r.Kind.ToAPIVersionAndKind()
	t := treeOf(r.Cluster, cmp.Or(asked.Kind, strings.Join(inv.kinds, " ")))
	inv.wasRead = true
	inv.readSecrets = inv.readSecrets || t.hasSecrets
	// An object that leaves its namespace open is assumed to land in the same namespace as the others that do.
	asksForNeighbours := asked.Namespace == r.Namespace && len(t.withNamespace) > 0
	mayFindItself := t.withNamespace[r.Name] && (asked.Kind == own.Kind || asked.Kind == "")
	if r.Namespace != "" && !r.NamespaceKnown && (asksForNeighbours || mayFindItself) {
		inv.incomplete = cmp.Or(inv.incomplete, policy.ErrOpenNamespace)
	}

	value := find(t.root, path)
	ownPath := own.Path()
	switch {
	case asked == own:
		return nil, 0
	case asked.Name != "" && find(t.root, asked.Path()) == nil:
		inv.incomplete = cmp.Or(inv.incomplete, inv.whyAbsent(asked, t))
	case len(path) < len(ownPath) && slices.Equal(path, ownPath[:len(path)]) && find(t.root, ownPath) != nil:
		value = without(value.(ast.Object), ownPath[len(path):])
	}
	if asked.Name != "" {
		return value, 1
	}
	return value, t.objects
}

// whyAbsent explains a look-up of an object that is not in the input. It is nil if Gatekeeper would lack it too.
func (inv *inventory) whyAbsent(asked rego.ObjectKey, t tree) error {
	kind := schema.FromAPIVersionAndKind(asked.APIVersion, asked.Kind).GroupKind()
	path := asked.Path()
	switch {
	case !installationOf(inv.request.Cluster).syncs(kind, asked.Namespace):
		return nil
	case asked.Kind == "Namespace" && asked.Name == inv.request.Namespace: // Any other name could be a secret value.
		return policy.MissingNamespace(asked.Name)
	case find(t.root, path[:len(path)-1]) == nil:
		return errKindAbsent
	}
	return errObjectAbsent
}

// find returns the value at a path, or nil.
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

// without returns parent without the value at a path, or nil if nothing is left.
// It copies only the objects on the path.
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

// classify sorts the messages of a program that has read the inventory into certain and uncertain violations, since the
// input may have only a part of a cluster's objects. A violation is certain if it does not depend on the inventory. It
// is also certain if it goes away when all lists are empty, since the known objects then cause it.
// notRun is the error of the first run. The returned error says why there may be more violations.
func (inv *inventory) classify(
	program *rego.Program, in rego.Input, messages []string, notRun error,
) (certain, uncertain []string, _ error) {
	if len(messages) == 0 && inv.incomplete == nil {
		return nil, nil, notRun
	}
	withoutInventory := in
	withoutInventory.Unknowns = append([]rego.Unknown{rego.UnknownInventory(inv.incomplete)}, in.Unknowns...)
	certain, undecided := program.Run(withoutInventory)
	isCertain := func(message string) bool { return slices.Contains(certain, message) }
	uncertain = slices.DeleteFunc(slices.Clone(messages), isCertain)
	switch {
	case errors.Is(inv.incomplete, errObjectAbsent) && len(messages) > 0:
		// The input has other objects of that kind, so the name may be a typo.
		return certain, uncertain, notRun
	case inv.incomplete != nil:
		return certain, nil, undecided
	}

	readsList := false
	emptied := in
	emptied.Inventory = func(path []string) (ast.Value, int) {
		if rego.ObjectKeyOf(path).Name == "" {
			readsList = true
			return ast.NewObject(), 0
		}
		return inv.read(path)
	}
	remaining, _ := program.Run(emptied)
	if readsList && len(slices.DeleteFunc(remaining, isCertain)) > 0 {
		return certain, uncertain, notRun
	}
	return messages, nil, notRun
}
