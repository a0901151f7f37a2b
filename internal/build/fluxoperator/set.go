package fluxoperator

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/build/flux"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// set generates the objects of a ResourceSet, which make up its unit.
type set struct {
	*fill.Set
	cluster   *gitops.Cluster
	providers *providers

	objects []*yaml.Node
	// stepOf has the step that makes each object.
	stepOf map[identity]*yaml.Node
	// folders are those that its objects deploy.
	folders []string
	// noted says what is wrong with the set, and whether objects are missing for that.
	noted unit.Built
}

// identity is that by which Flux Operator takes two objects for the same.
type identity struct{ apiVersion, kind, namespace, name string }

func identityOf(object *yaml.Node) identity {
	return identity{
		apiVersion: yamlnode.TextAt(object, "apiVersion"),
		kind:       yamlnode.TextAt(object, "kind"),
		namespace:  yamlnode.TextAt(object, "metadata", "namespace"),
		name:       yamlnode.TextAt(object, "metadata", "name"),
	}
}

func followSet(cluster *gitops.Cluster, o gitops.Object) gitops.Lead {
	s := generated(cluster, o, providersOf(cluster, o))
	return gitops.Lead{
		Folders:   s.folders,
		Awaits:    slices.Concat(s.providers.awaits, s.awaitedOriginals()),
		Generates: true,
		Apply:     unit.Applying{Mode: unit.ServerSide, Recreates: o.Annotation(deployer.FluxOperator+"/force") == "enabled"},
		Build:     func() (unit.Built, error) { return s.built(), cluster.Input.Context.Err() },
	}
}

// generated fills a set in at once, since only its objects tell which folders are named. It does so again if the providers change.
func generated(cluster *gitops.Cluster, o gitops.Object, found *providers) *set {
	type setIn struct {
		cluster   *gitops.Cluster
		node      *yaml.Node
		providers string
	}
	key := setIn{cluster: cluster, node: o.Node}
	for _, provider := range found.static {
		key.providers += fmt.Sprintf("%p ", provider.Node)
	}
	for _, gap := range found.gaps {
		key.providers += gap.Message()
	}
	s, _ := load.Once(cluster.Input, key, func() (*set, error) {
		s := &set{Set: fill.NewSet(cluster, o, dialect), cluster: cluster, providers: found, stepOf: map[identity]*yaml.Node{}}
		s.GoTemplates = s.newFiller()
		s.generate()
		if s.IsOverLimit() {
			s.objects = nil
			s.Discard()
			return s, nil
		}
		s.Keep()
		s.folders = cluster.FoldersNamedIn(s.Built(s.objects, s.Get("spec")), flux.Followers)
		return s, nil
	})
	return s
}

// generate goes on after a fault. Only going over a limit stops it.
func (s *set) generate() {
	for _, gap := range s.providers.gaps {
		s.note(gap)
	}
	inputs, err := s.inputs()
	s.note(err)
	if yamlnode.IsEmpty(s.Spec("inputs")) && yamlnode.IsEmpty(s.Spec("inputsFrom")) {
		inputs = []*yaml.Node{s.MadeFrom(s.Get("spec"), yamlnode.NewMapping())}
	}
	for _, step := range s.steps() {
		for _, stream := range s.streamsOf(step) {
			s.addAll(step, stream, inputs)
			s.noteUnknownPaths(stream)
		}
	}
	s.noted.Secret = s.secretsOf(inputs)
}

// steps lists the mappings that have templates. Without steps, that is the spec itself.
func (s *set) steps() []*yaml.Node {
	steps := yamlnode.Items(s.Spec("steps"))
	if len(steps) == 0 {
		return []*yaml.Node{s.Get("spec")}
	}
	if !yamlnode.IsEmpty(s.Spec("resources")) || yamlnode.Text(s.Spec("resourcesTemplate")) != "" {
		s.note(s.Invalid(s.Spec("steps"), "a set with steps cannot have resources or a resourcesTemplate of its own"))
	}
	return steps
}

// streamsOf lists a step's templates. If several make one object, the first wins.
func (s *set) streamsOf(step *yaml.Node) (streams []fill.Stream) {
	for _, resource := range yamlnode.Items(yamlnode.Get(step, "resources")) {
		streams = append(streams, s.StreamOf(resource))
	}
	if text := yamlnode.Get(step, "resourcesTemplate"); yamlnode.Text(text) != "" {
		streams = append(streams, s.StreamIn(text))
	}
	return streams
}

func (s *set) addAll(step *yaml.Node, stream fill.Stream, inputs []*yaml.Node) {
	if s.IsOverLimit() {
		return
	}
	if err := s.Check(stream); err != nil {
		s.note(err)
		return
	}
	for _, input := range inputs {
		objects, faults := s.FillingOf(input).Documents(stream)
		for _, fault := range faults {
			if why, isFault := errors.AsType[finding.Finding](fault); isFault && yamlnode.IsEmpty(input) {
				fault = s.withoutInputs(why)
			}
			s.note(fault)
		}
		if s.IsOverLimit() {
			return
		}
		for _, object := range objects {
			s.add(step, object)
		}
	}
}

// add leaves out an object that is switched off, or that the set has made already.
func (s *set) add(step, object *yaml.Node) {
	id := identityOf(object)
	switch earlier := s.stepOf[id]; {
	case !yamlnode.IsMapping(object):
		s.note(s.Invalid(object, "the template does not come to an object"))
	case yamlnode.TextAt(object, "metadata", "annotations", deployer.FluxOperator+"/reconcile") == "disabled":
	case earlier == nil || id.name == "":
		s.stepOf[id] = step
		s.objects = append(s.objects, s.markEncrypted(withCommonMetadata(s.Trees, object)))
	case earlier != step:
		const message = "the step %q has %s %q too, and an object may be in only one"
		s.note(s.Invalid(yamlnode.Get(object, "kind"), message, yamlnode.TextAt(earlier, "name"), id.kind, id.name))
	}
}

// note keeps a fault. Filling in a set gives no other errors.
func (s *set) note(err error) {
	if why, isFault := errors.AsType[finding.Finding](err); isFault {
		s.noted.Findings = append(s.noted.Findings, why)
		if why.Rule() != finding.DuplicateKey {
			s.noted.Missing = unit.SomeObjects
		}
	}
}

func (s *set) built() unit.Built {
	var objects []*yaml.Node
	var originals []*manifest.Object
	for _, object := range s.objects {
		object, original := s.withCopiedData(object)
		objects = append(objects, object)
		if original.Exists() {
			originals = append(originals, original.Object)
		}
	}
	return unit.Merge(s.noted, s.Built(objects, s.Get("spec")), unit.Built{Secret: unit.SecretValues{Holders: originals}})
}
