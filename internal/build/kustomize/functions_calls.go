package kustomize

import (
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/resid"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// call is one run of a function, as the memo keeps it.
type call struct {
	// function is an index into the build's functions.
	function      int
	input, output output
	// source has the input's text, which the findings point into.
	source   *yamltext.Source
	findings []finding.Finding
	isLast   bool
}

// validate records the objects that a validator sees. It changes none, so the phase goes on.
func (b *phasedBuild) validate(current phase, f *function, isLast bool) error {
	var seen state
	if !isLast { // the last validator sees the objects of the finished build
		var err error
		if seen, err = b.finish(current); err != nil {
			return err
		}
	}
	_, err := b.call(f, seen.objects, isLast)
	return err
}

// transform finishes a phase, and runs a function on its objects.
func (b *phasedBuild) transform(current phase, f *function, isLast bool) (*state, error) {
	next, err := b.finish(current)
	if err != nil {
		return nil, err
	}
	output, err := b.call(f, next.objects, isLast)
	if err != nil {
		return nil, err
	}
	positions := map[objectID]int{}
	for i, object := range next.objects {
		positions[idOf(object)] = i - len(next.objects)
	}
	// Kustomize treats an object with a changed ID as new, and appends it. So the known objects sort below zero.
	slices.SortStableFunc(output, func(a, b *resource.Resource) int { return positions[idOf(a)] - positions[idOf(b)] })
	for _, v := range next.vars {
		if err := b.checkVar(v, next.objects, output); err != nil {
			return nil, err
		}
	}
	next.objects = output
	return &next, nil
}

// objectID is what kustomize tells objects apart by.
type objectID struct {
	apiVersion string
	host.ID
}

func idOf(object *resource.Resource) objectID {
	return objectID{apiVersion: object.GetApiVersion(), ID: host.IDOf(object.YNode())}
}

// checkVar refuses a var of an earlier phase that would not find its object after a function.
// Kustomize binds a var to its object in the kustomization that declares it.
func (b *phasedBuild) checkVar(v declaredVar, input, output []*resource.Resource) error {
	wanted := resid.NewResIdWithNamespace(v.ObjRef.GVK(), v.ObjRef.Name, v.ObjRef.Namespace)
	isWanted := wanted.Equals
	if wanted.Namespace == "" {
		isWanted = wanted.GvknEquals
	}
	matches := without(input, func(object *resource.Resource) bool {
		return !slices.ContainsFunc(append(object.PrevIds(), object.CurId()), isWanted)
	})
	isMatch := func(object *resource.Resource) bool { return idOf(object) == idOf(matches[0]) }
	switch {
	case len(matches) > 1:
		return b.root.unbuildable(requirement{v.in, "vars", besideFunction("a var that several objects match")})
	case len(matches) == 1 && !slices.ContainsFunc(output, isMatch):
		const message = "kustomize loses the var %q, since a function moves or drops its object"
		const help = "declare it beside the function or above it, or use replacements"
		return finding.New(finding.KustomizeBuild, message, v.Name).WithHelp(help).At(v.in.nodeLocationOf("vars"))
	}
	return nil
}

// call passes objects to a function as kustomize does, and records the call.
func (b *phasedBuild) call(f *function, objects []*resource.Resource, isLast bool) ([]*resource.Resource, error) {
	c := call{function: slices.Index(b.functions(), f), isLast: isLast}
	for _, object := range objects {
		marked := object.DeepCopy()
		if err := marked.PipeE(kyaml.SetAnnotation(host.KustomizeAnnotation, object.CurId().String())); err != nil {
			return nil, err
		}
		text, err := asYAML(marked)
		if err != nil {
			return nil, err
		}
		c.input.add(text, b.fileOf(object))
	}
	b.inputBytes += len(c.input.text)
	if b.inputBytes > files.MaxInput {
		return nil, f.layer.overLimit(f.entry, "what the build hands to its functions is over the limit of 256 MiB")[0]
	}
	c.source = f.sourceOf(c.input.text)

	prepared, _ := f.prepare() // any fault has stopped the build before it ran
	text, findings, err := prepared.Transform(b.input.Context, c.source)
	if fault, isFault := errors.AsType[finding.Finding](err); isFault {
		return nil, f.locate([]finding.Finding{fault})[0]
	} else if err != nil {
		return nil, err
	}
	c.findings = findings
	output, err := b.readOutput(f.sourceOf(text), &c.output)
	b.calls = append(b.calls, c) // even on an error, since its findings may say why kustomize cannot read the output
	return output, err
}

// readOutput parses a function's output as kustomize does, and adds it to record.
func (b *phasedBuild) readOutput(source *yamltext.Source, record *output) (objects []*resource.Resource, _ error) {
	for _, document := range source.Documents() {
		read, err := resourceFactory.SliceFromBytes(document.Body())
		if err != nil {
			return nil, err
		}
		for _, object := range read {
			record.add(document.Body(), b.fileOf(object))
			if err := object.PipeE(kyaml.ClearAnnotation(host.KustomizeAnnotation)); err != nil {
				return nil, err
			}
		}
		objects = append(objects, read...)
	}
	return objects, nil
}

func (f *function) sourceOf(objects []byte) *yamltext.Source {
	return &yamltext.Source{Name: f.layer.path, SortsAs: f.layer.real, Text: objects}
}

// callsOf returns the calls of an output with their source maps.
func (b *build) callsOf(printed output) (calls []unit.Call) {
	for i, c := range printed.calls {
		f := b.functions()[c.function]
		inputMap := newSourceMap(b, printed, func(o output) output { return o.call(i).input })
		outputMap := newSourceMap(b, printed, func(o output) output { return o.call(i).output })
		call := unit.Call{
			Function: f.export(),
			Input: unit.Built{
				Sources:  []*yamltext.Source{c.source},
				Maps:     map[*yamltext.Source]unit.SourceMap{c.source: inputMap},
				Findings: f.locate(c.findings),
			},
			Output: unit.FromSource(f.sourceOf(c.output.text), outputMap),
			IsLast: c.isLast,
		}
		if f.layer == b.root && f.list == transformers {
			call.OriginalConfig = f.Object
		}
		calls = append(calls, call)
	}
	return calls
}

// call returns the call at an index. It is empty if the build failed before that call.
func (o output) call(i int) call {
	if i < len(o.calls) {
		return o.calls[i]
	}
	return call{}
}
