package manifest

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Parsed is a document's tree, with the objects in it.
type Parsed struct {
	*yamltext.Tree
	// Objects contains the root, or its items if it is a List.
	Objects []*Object
	// Findings report flaws in the text, and the parts of it that are not objects.
	Findings []finding.Finding
}

// Parse reads a document as Kubernetes objects.
func Parse(document *yamltext.Document) *Parsed {
	p := &Parsed{Tree: document.Parse()}
	if p.Root != nil {
		p.collect(p.Root, nil, nil)
		p.RefuseIfOversize(p.nodes)
	}
	if p.Root == nil {
		p.Objects = nil
	}
	p.Findings = append(FlawsOf(p.Tree), p.Findings...)
	return p
}

func (p *Parsed) nodes(yield func(*yaml.Node) bool) {
	for _, object := range p.Objects {
		if !yield(object.Node) {
			return
		}
	}
}

var flawRules = map[yamltext.FlawKind]*finding.Rule{
	yamltext.BadSyntax:    finding.Syntax,
	yamltext.DuplicateKey: finding.DuplicateKey,
	yamltext.OverLimit:    finding.Limit,
}

// FlawsOf returns a finding for each flaw in a tree's text.
func FlawsOf(tree *yamltext.Tree) (findings []finding.Finding) {
	for _, flaw := range tree.Flaws {
		f := finding.New(flawRules[flaw.Kind], "%s", flaw.Message).WithHelp(flaw.Help)
		findings = append(findings, f.In(finding.LocationOf(flaw.Span)))
	}
	return findings
}

// WholeTree treats a whole tree as one object, although it may be a patch, a list or a tool's settings.
func WholeTree(tree *yamltext.Tree) *Object { return &Object{Node: tree.Root, Tree: tree} }

// Unreadable returns the findings that say why the document, or an item of it, could not be read as an object.
func (p *Parsed) Unreadable() []finding.Finding {
	isDuplicateKey := func(f finding.Finding) bool { return f.Rule() == finding.DuplicateKey }
	return slices.DeleteFunc(slices.Clone(p.Findings), isDuplicateKey)
}

// ObjectAt returns the object that starts at a position. If there is none, it returns the whole tree
// as an object, or nil for an empty tree.
func (p *Parsed) ObjectAt(start yamlnode.Position) *Object {
	// Items are in the order of the text, unless they are aliases' contents.
	i, found := slices.BinarySearchFunc(p.Objects, start, func(o *Object, start yamlnode.Position) int {
		return cmp.Or(cmp.Compare(o.Node.Line, start.Line), cmp.Compare(o.Node.Column, start.Column))
	})
	switch {
	case found:
		return p.Objects[i]
	case p.Root == nil:
		return nil
	}
	return WholeTree(p.Tree)
}

// Edit returns a copy that may be changed.
func (p *Parsed) Edit() *Parsed {
	edited := &Parsed{Tree: p.Tree.Edit()}
	if edited.Root != nil {
		edited.collect(edited.Root, nil, nil)
	}
	edited.Findings = slices.Clip(p.Findings)
	return edited
}

// collect adds n to Objects, or its items if it is a List. If n is itself an item, list is the sequence
// that contains it and owner is the List.
func (p *Parsed) collect(n, list *yaml.Node, owner *Object) {
	object := &Object{Node: n, Tree: p.Tree, list: list}
	if owner != nil && owner.Kind != "List" && owner.Kind != "ResourceList" {
		// The items of a typed list, such as a PodList, may leave out their apiVersion and kind.
		object.APIVersion = owner.APIVersion
		object.Kind = strings.TrimSuffix(owner.Kind, "List")
	}
	object.RefreshKind()
	items := yamlnode.Get(n, "items")
	switch {
	case isList(object.Kind, items) || n == p.Root && host.IsResourceList(n) && yamlnode.IsNull(items):
		for _, item := range yamlnode.Items(items) {
			p.collect(item, items, object)
		}
	case object.APIVersion != "" && object.Kind != "" || yamlnode.IsMapping(n) && object.IsLocal():
		p.Objects = append(p.Objects, object)
	default:
		p.Findings = append(p.Findings, object.notAnObject())
	}
}

// isList reports whether an object is a List, given its kind and its items field, which may be nil.
func isList(kind string, items *yaml.Node) bool {
	if items == nil {
		return kind == "List"
	}
	return strings.HasSuffix(kind, "List") && (yamlnode.IsList(items) || yamlnode.IsNull(items))
}

func (o *Object) notAnObject() finding.Finding {
	if !yamlnode.IsMapping(o.Node) {
		f := o.Finding(finding.NotAnObject, o.Node, "expected a Kubernetes object, found %s", yamlnode.Describe(o.Node))
		if yamlnode.IsList(o.Node) {
			return f.WithHelp("put --- between objects, or make them the items of a v1 List")
		}
		return f
	}
	missing := "apiVersion"
	if o.Kind == "" {
		missing = "kind"
	}
	message := "the object has no " + missing
	if o.Kind == "" && o.APIVersion == "" {
		message = "the object has no apiVersion and no kind"
	}
	if typo := suggest.Nearest(missing, yamlnode.Keys(o.Node)); typo != "" {
		return o.Finding(finding.NotAnObject, o.Get(typo), "%s", message).WithHelp(suggest.Question(missing))
	}
	return o.Finding(finding.NotAnObject, o.Node, "%s", message)
}

// Remove deletes from an edited tree the objects for which drop returns true.
func (p *Parsed) Remove(drop func(*Object) bool) {
	dropped := map[*yaml.Node]bool{}
	lists := map[*yaml.Node]bool{}
	p.Objects = slices.DeleteFunc(p.Objects, func(o *Object) bool {
		if !drop(o) {
			return false
		}
		dropped[o.Node] = true
		lists[o.list] = true
		return true
	})
	for list := range lists {
		if list == nil {
			p.Root = nil
		} else {
			list.Content = slices.DeleteFunc(list.Content, func(n *yaml.Node) bool { return dropped[n] })
		}
	}
}

// SortItems orders the items of an edited List, stably.
func (p *Parsed) SortItems(rank func(*Object) int) {
	ranks := map[*yaml.Node]int{}
	lists := map[*yaml.Node]bool{}
	for _, o := range p.Objects {
		ranks[o.Node] = rank(o)
		lists[o.list] = true
	}
	delete(lists, nil)
	for list := range lists {
		slices.SortStableFunc(list.Content, func(a, b *yaml.Node) int { return ranks[a] - ranks[b] })
	}
}
