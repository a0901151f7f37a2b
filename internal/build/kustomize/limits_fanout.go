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
	// visiting has the layers that are being visited, to stop at a cycle.
	visiting map[*layer]bool
	vars     []*declaredVar
	bytes    int64
	// refusal is the finding for the first limit that is passed.
	refusal []finding.Finding
}

// checkFanOut refuses a build that would write too much in all, or into one object.
func (b *build) checkFanOut() []finding.Finding {
	fan := &fanOut{build: b, schemaUsers: b.schemaUsers(), visiting: map[*layer]bool{}}
	fan.readsValues = slices.ContainsFunc(b.layers, func(l *layer) bool {
		return len(l.Vars)+len(l.replacements()) > 0
	})
	fan.fillVars(fan.visit(b.root, nil))
	return fan.refusal
}

// add counts what an entry of a kustomization writes.
func (fan *fanOut) add(l *layer, entry string, bytes int64) {
	fan.bytes += min(bytes, sumCap)
	if fan.bytes > files.MaxInput && fan.refusal == nil {
		const message = "with patches, replacements and vars counted for each place that they may go to, " +
			"the build is over the limit of 256 MiB"
		fan.refusal = l.overLimit(entry, message)
	}
}

// copyInto counts the bytes that an entry writes into one object.
func (fan *fanOut) copyInto(o *outline, l *layer, entry string, bytes int64) {
	o.copied += bytes
	if o.copied > yamltext.MaxObject && fan.refusal == nil {
		fan.refusal = l.overLimit(entry, "what replacements and vars write into one object is over the limit of 16 MiB")
	}
	fan.add(l, entry, bytes)
}

// visit returns the objects of a kustomization. A component starts with the objects of its parent.
func (fan *fanOut) visit(l *layer, objects []*outline) []*outline {
	if fan.visiting[l] || fan.refusal != nil { // kustomize refuses a cycle
		return objects
	}
	fan.visiting[l] = true
	defer delete(fan.visiting, l)
	objects = append(objects, fan.ownObjects(l)...)
	for _, base := range l.bases {
		if base.Kind == types.ComponentKind {
			objects = fan.visit(base, objects)
		} else {
			objects = append(objects, fan.visit(base, nil)...)
		}
	}
	for _, patch := range l.patchTexts {
		fan.patch(l, patch, objects)
	}
	fan.add(l, "", l.commonSize()*int64(len(objects)))
	for _, replacement := range l.replacements() {
		fan.replace(l, replacement, objects)
	}
	for _, v := range l.Vars {
		fan.vars = append(fan.vars, &declaredVar{Var: v, in: l})
	}
	return objects
}

func (fan *fanOut) ownObjects(l *layer) (objects []*outline) {
	read := slices.Clone(l.resources)
	for _, r := range fan.releases {
		if r.layer == l {
			read = append(read, r.file)
		}
	}
	for _, f := range read {
		for _, d := range f.content().documents {
			parsed := d.withStubs()
			if crd := d.stubbed(); crd != nil && fan.schemaUsers.mayUse(crd) {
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
		if fan.readsValues {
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

func (fan *fanOut) patch(l *layer, patch patchText, objects []*outline) {
	if patch.target != nil {
		size := patch.size + int64(patch.content().aliases.Bytes)
		fan.add(l, patch.entry, size*int64(len(selected(objects, *patch.target))))
	}
	if !fan.readsValues || fan.refusal != nil {
		return
	}
	for _, root := range patch.roots() {
		for _, o := range selected(objects, patch.selector(root)) {
			o.trees = append(o.trees, root.Node)
		}
	}
}

func (fan *fanOut) replace(l *layer, replacement types.Replacement, objects []*outline) {
	if fan.refusal != nil {
		return
	}
	_, size := valuesAt(objects, newField(replacement.Source.ResId, replacement.Source.FieldPath))
	for _, w := range writesOf(replacement) {
		key := lastKey(w.path)
		for _, o := range selected(objects, w.object) {
			fan.copyInto(o, l, "replacements", size*o.countFields(w.path))
			o.sizes[key] = max(o.sizes[key], size)
		}
	}
}
