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
	// folders are the folders that the objects deploy.
	folders []string
	// extra is merged into the build. It has the set's findings, and says whether objects are missing.
	extra unit.Built
}

// identity is what Flux Operator tells objects apart by.
type identity struct{ apiVersion, kind, namespace, name string }

func identityOf(object *yaml.Node) identity {
	return identity{
		apiVersion: yamlnode.TextAt(object, "apiVersion"),
		kind:       yamlnode.TextAt(object, "kind"),
		namespace:  yamlnode.TextAt(object, "metadata", "namespace"),
		name:       yamlnode.TextAt(object, "metadata", "name"),
	}
}

func followSet(cluster *gitops.Cluster, o gitops.Object) gitops.UnitSpec {
	s := generateSet(cluster, o, providersOf(cluster, o))
	isForced := o.Annotation(deployer.FluxOperator+"/force") == "enabled"
	return gitops.UnitSpec{
		Folders:     s.folders,
		Awaits:      slices.Concat(s.providers.awaits, s.awaitedOriginals()),
		IsGenerated: true,
		Apply:       unit.ApplyOptions{Mode: unit.ServerSide, Recreates: isForced},
		Build:       func() (unit.Built, error) { return s.built(), cluster.Input.Context.Err() },
	}
}

// generateSet generates a set's objects right away, since only they tell which folders it names.
// The result is cached until the set's providers change.
func generateSet(cluster *gitops.Cluster, o gitops.Object, found *providers) *set {
	type cacheKey struct {
		cluster   *gitops.Cluster
		node      *yaml.Node
		providers string
	}
	key := cacheKey{cluster: cluster, node: o.Node}
	for _, provider := range found.static {
		key.providers += fmt.Sprintf("%p ", provider.Node)
	}
	for _, gap := range found.gaps {
		key.providers += gap.Message()
	}
	s, _ := load.Once(cluster.Input, key, func() (*set, error) {
		s := &set{
			Set:       fill.NewSet(cluster, o, terms),
			cluster:   cluster,
			providers: found,
			stepOf:    map[identity]*yaml.Node{},
		}
		s.GoTemplates = s.newFiller()
		s.generate()
		if s.IsOverLimit() {
			s.objects = nil
			s.Discard()
			return s, nil
		}
		s.Commit()
		s.folders = cluster.FoldersNamedIn(s.Built(s.objects, s.Get("spec")), flux.Controllers)
		return s, nil
	})
	return s
}

// generate fills in every template with every input. It goes on after an error, unless a limit is exceeded.
func (s *set) generate() {
	for _, gap := range s.providers.gaps {
		s.report(gap)
	}
	inputs, err := s.inputs()
	s.report(err)
	if yamlnode.IsEmpty(s.Spec("inputs")) && yamlnode.IsEmpty(s.Spec("inputsFrom")) {
		inputs = []*yaml.Node{s.MadeFrom(s.Get("spec"), yamlnode.NewMapping())}
	}
	for _, step := range s.steps() {
		for _, stream := range s.streamsOf(step) {
			s.addAll(step, stream, inputs)
			s.recordUnknownPaths(stream)
		}
	}
	s.extra.Secret = s.secretsOf(inputs)
}

// steps lists the mappings that have templates. Without steps, that is the spec itself.
func (s *set) steps() []*yaml.Node {
	steps := yamlnode.Items(s.Spec("steps"))
	if len(steps) == 0 {
		return []*yaml.Node{s.Get("spec")}
	}
	if !yamlnode.IsEmpty(s.Spec("resources")) || yamlnode.Text(s.Spec("resourcesTemplate")) != "" {
		s.report(s.Invalid(s.Spec("steps"), "a set with steps cannot have resources or a resourcesTemplate of its own"))
	}
	return steps
}

// streamsOf lists a step's templates. If several of them make the same object, the first wins.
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
		s.report(err)
		return
	}
	for _, input := range inputs {
		objects, faults := s.Bind(input).FillStream(stream)
		for _, fault := range faults {
			if why, isFault := errors.AsType[finding.Finding](fault); isFault && yamlnode.IsEmpty(input) {
				fault = s.withoutInputs(why)
			}
			s.report(fault)
		}
		if s.IsOverLimit() {
			return
		}
		for _, object := range objects {
			s.add(step, object)
		}
	}
}

// add adds a generated object, unless its reconciliation is disabled or the set has made it already.
func (s *set) add(step, object *yaml.Node) {
	id := identityOf(object)
	switch earlier := s.stepOf[id]; {
	case !yamlnode.IsMapping(object):
		s.report(s.Invalid(object, "the template does not come to an object"))
	case yamlnode.TextAt(object, "metadata", "annotations", deployer.FluxOperator+"/reconcile") == "disabled":
	case earlier == nil || id.name == "":
		s.stepOf[id] = step
		s.objects = append(s.objects, s.markEncrypted(withCommonMetadata(s.NodeBuilder, object)))
	case earlier != step:
		const message = "the step %q has %s %q too, and an object may be in only one"
		s.report(s.Invalid(yamlnode.Get(object, "kind"), message, yamlnode.TextAt(earlier, "name"), id.kind, id.name))
	}
}

// report records an error, which may be nil. Filling in a set has no errors other than findings.
func (s *set) report(err error) {
	if why, isFault := errors.AsType[finding.Finding](err); isFault {
		s.extra.Findings = append(s.extra.Findings, why)
		if why.Rule() != finding.DuplicateKey {
			s.extra.Missing = unit.SomeObjects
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
	secrets := unit.Built{Secret: unit.SecretValues{ValueObjects: originals}}
	return unit.Merge(s.extra, s.Built(objects, s.Get("spec")), secrets)
}
