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
	// Objects has the root, or its items if it is a List.
	Objects []*Object
	// Findings are about the text, and about what in it is no object.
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
	yamltext.BadSyntax: finding.Syntax, yamltext.DuplicateKey: finding.DuplicateKey, yamltext.OverLimit: finding.Limit,
}

// FlawsOf gives a finding for each flaw of a tree's text.
func FlawsOf(tree *yamltext.Tree) (findings []finding.Finding) {
	for _, flaw := range tree.Flaws {
		findings = append(findings, finding.New(flawRules[flaw.Kind], "%s", flaw.Message).WithHelp(flaw.Help).In(finding.LocationOf(flaw.Span)))
	}
	return findings
}

// Data treats a whole tree as one object, although it may be a patch, a list or a tool's settings.
func Data(tree *yamltext.Tree) *Object { return &Object{Node: tree.Root, Tree: tree} }

// Unreadable gives the findings that say why the document, or an item of it, gave no object.
func (p *Parsed) Unreadable() []finding.Finding {
	return slices.DeleteFunc(slices.Clone(p.Findings), func(f finding.Finding) bool { return f.Rule() == finding.DuplicateKey })
}

// ObjectAt finds the object that starts at a position, or else takes the whole tree for one. It is nil without a tree.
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
	return Data(p.Tree)
}

// Edit returns a copy to change.
func (p *Parsed) Edit() *Parsed {
	edited := &Parsed{Tree: p.Tree.Edit()}
	if edited.Root != nil {
		edited.collect(edited.Root, nil, nil)
	}
	edited.Findings = slices.Clip(p.Findings)
	return edited
}

// collect adds n to Objects, or its items if it is a List.
func (p *Parsed) collect(n, list *yaml.Node, owner *Object) {
	object := &Object{Node: n, Tree: p.Tree, list: list}
	if owner != nil && owner.Kind != "List" && owner.Kind != "ResourceList" {
		object.APIVersion, object.Kind = owner.APIVersion, strings.TrimSuffix(owner.Kind, "List")
	}
	object.Retype()
	items := yamlnode.Get(n, "items")
	isList := strings.HasSuffix(object.Kind, "List") && (yamlnode.IsList(items) || items != nil && yamlnode.IsNull(items) || items == nil && object.Kind == "List")
	switch {
	case isList || n == p.Root && host.IsResourceList(n) && yamlnode.IsNull(items):
		for _, item := range yamlnode.Items(items) {
			p.collect(item, items, object)
		}
	case object.APIVersion != "" && object.Kind != "" || yamlnode.IsMapping(n) && object.IsLocal():
		p.Objects = append(p.Objects, object)
	default:
		p.Findings = append(p.Findings, object.notAnObject())
	}
}

func (o *Object) notAnObject() finding.Finding {
	if !yamlnode.IsMapping(o.Node) {
		f := o.Finding(finding.NotAnObject, o.Node, "expected a Kubernetes object, found %s", yamlnode.Describe(o.Node))
		if yamlnode.IsList(o.Node) {
			return f.WithHelp("put --- between objects, or make them the items of a v1 List")
		}
		return f
	}
	missing, message := "apiVersion", "the object has no apiVersion"
	switch {
	case o.Kind == "" && o.APIVersion == "":
		missing, message = "kind", "the object has no apiVersion and no kind"
	case o.Kind == "":
		missing, message = "kind", "the object has no kind"
	}
	if typed := suggest.Nearest(missing, yamlnode.Keys(o.Node)); typed != "" {
		return o.Finding(finding.NotAnObject, o.Get(typed), "%s", message).WithHelp(suggest.Question(missing))
	}
	return o.Finding(finding.NotAnObject, o.Node, "%s", message)
}

// Remove takes the objects for which drop is true out of an edited tree.
func (p *Parsed) Remove(drop func(*Object) bool) {
	dropped, lists := map[*yaml.Node]bool{}, map[*yaml.Node]bool{}
	p.Objects = slices.DeleteFunc(p.Objects, func(o *Object) bool {
		if !drop(o) {
			return false
		}
		dropped[o.Node], lists[o.list] = true, true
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
	ranks, lists := map[*yaml.Node]int{}, map[*yaml.Node]bool{}
	for _, o := range p.Objects {
		ranks[o.Node], lists[o.list] = rank(o), true
	}
	delete(lists, nil)
	for list := range lists {
		slices.SortStableFunc(list.Content, func(a, b *yaml.Node) int { return ranks[a] - ranks[b] })
	}
}
