package kustomize

import (
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// fanOut walks a build in kustomize's order, and adds up what is written once but copied to
// many objects: patches with a target, common labels and annotations, replacements and vars.
type fanOut struct {
	*build
	// readsValues means that the build has replacements or vars. Only then do the values in patches matter.
	readsValues bool
	schemaUsers schemaUsers
	underWay    map[*layer]bool
	vars        []*declaredVar
	bytes       int64
	// refusal is the finding for the first limit that is passed.
	refusal []finding.Finding
}

// checkFanOut refuses a build that would write too much in all, or into one object.
func (b *build) checkFanOut() []finding.Finding {
	s := &fanOut{build: b, schemaUsers: b.schemaUsers(), underWay: map[*layer]bool{}}
	s.readsValues = slices.ContainsFunc(b.layers, func(l *layer) bool {
		return len(l.Vars)+len(l.replacements()) > 0
	})
	s.fillVars(s.visit(b.root, nil))
	return s.refusal
}

// add counts what an entry of a kustomization writes.
func (s *fanOut) add(l *layer, entry string, bytes int64) {
	s.bytes += min(bytes, sumCap)
	if s.bytes > files.MaxInput && s.refusal == nil {
		const message = "with patches, replacements and vars counted for each place that they may go to, " +
			"the build is over the limit of 256 MiB"
		s.refusal = l.overLimit(entry, message)
	}
}

// copyInto counts the bytes that an entry writes into one object.
func (s *fanOut) copyInto(o *outline, l *layer, entry string, bytes int64) {
	o.copied += bytes
	if o.copied > yamltext.MaxObject && s.refusal == nil {
		s.refusal = l.overLimit(entry, "what replacements and vars write into one object is over the limit of 16 MiB")
	}
	s.add(l, entry, bytes)
}

// visit returns the objects of a kustomization. A component starts with the objects of its parent.
func (s *fanOut) visit(l *layer, objects []*outline) []*outline {
	if s.underWay[l] || s.refusal != nil { // kustomize refuses a cycle
		return objects
	}
	s.underWay[l] = true
	defer delete(s.underWay, l)
	objects = append(objects, s.ownObjects(l)...)
	for _, base := range l.bases {
		if base.Kind == types.ComponentKind {
			objects = s.visit(base, objects)
		} else {
			objects = append(objects, s.visit(base, nil)...)
		}
	}
	for _, patch := range l.patchTexts {
		s.patch(l, patch, objects)
	}
	s.add(l, "", l.commonSize()*int64(len(objects)))
	for _, replacement := range l.replacements() {
		s.replace(l, replacement, objects)
	}
	for _, v := range l.Vars {
		s.vars = append(s.vars, &declaredVar{Var: v, in: l})
	}
	return objects
}

func (s *fanOut) ownObjects(l *layer) (objects []*outline) {
	read := slices.Clone(l.resources)
	for _, r := range s.releases {
		if r.layer == l {
			read = append(read, r.file)
		}
	}
	for _, f := range read {
		for _, d := range f.content().documents {
			parsed := d.withStubs()
			if crd := d.stubbed(); crd != nil && s.schemaUsers.mayUse(crd) {
				parsed = d.parsed()
			}
			for _, o := range parsed.Objects {
				objects = append(objects, newOutline(o.Kind, o.Name(), o.Node))
			}
		}
	}
	for i, args := range l.generatorArgs() {
		o := newOutline("ConfigMap", args.Name)
		if i >= len(l.ConfigMapGenerator) {
			o.kind = "Secret"
		}
		if s.readsValues {
			o.trees = append(o.trees, l.generatedTree(args))
		}
		objects = append(objects, o)
	}
	return objects
}

// commonSize is what the kustomization's labels and annotations add to each object.
func (l *layer) commonSize() (size int64) {
	all := []map[string]string{l.CommonAnnotations, l.CommonLabels}
	for _, label := range l.Labels {
		all = append(all, label.Pairs)
	}
	for _, pairs := range all {
		for key, value := range pairs {
			size += int64(len(key) + len(value))
		}
	}
	return size
}

func (s *fanOut) patch(l *layer, patch patchText, objects []*outline) {
	if patch.target != nil {
		size := patch.size + int64(patch.content().multiplied.Bytes)
		s.add(l, patch.entry, size*int64(len(selected(objects, *patch.target))))
	}
	if !s.readsValues || s.refusal != nil {
		return
	}
	for _, root := range patch.roots() {
		for _, o := range selected(objects, patch.selector(root)) {
			o.trees = append(o.trees, root.Node)
		}
	}
}

func (s *fanOut) replace(l *layer, replacement types.Replacement, objects []*outline) {
	if s.refusal != nil {
		return
	}
	_, size := valuesAt(objects, newField(replacement.Source.ResId, replacement.Source.FieldPath))
	for _, w := range writesOf(replacement) {
		key := lastKey(w.path)
		for _, o := range selected(objects, w.object) {
			s.copyInto(o, l, "replacements", size*o.countFields(w.path))
			o.sizes[key] = max(o.sizes[key], size)
		}
	}
}
