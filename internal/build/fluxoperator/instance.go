package fluxoperator

import (
	"cmp"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/build/flux"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// instance makes the source and the Kustomization for a FluxInstance's sync.
// Its unit does not include Flux's own controllers.
type instance struct {
	*fill.Set
	cluster *gitops.Cluster
}

// sourceFields says, for each kind of source, which fields of its spec take the URL and the ref of a sync.
var sourceFields = map[string]struct {
	url string
	ref []string
}{
	"GitRepository": {url: "url", ref: []string{"ref", "name"}},
	"OCIRepository": {url: "url", ref: []string{"ref", "tag"}},
	"Bucket":        {url: "endpoint", ref: []string{"bucketName"}},
}

func followInstance(cluster *gitops.Cluster, o gitops.Object) gitops.UnitSpec {
	i := instance{Set: fill.NewSet(cluster, o, terms), cluster: cluster}
	built := i.buildSync()
	return gitops.UnitSpec{
		Folders:     cluster.FoldersNamedIn(built, flux.Controllers),
		IsGenerated: true,
		Namespace:   o.Namespace(),
		Apply:       unit.ApplyOptions{Mode: unit.ServerSide},
		Build:       func() (unit.Built, error) { return i.patched(built) },
	}
}

func (i instance) sync(key string) *yaml.Node { return i.Spec("sync", key) }

// buildSync makes the two objects, before any patch.
func (i instance) buildSync() unit.Built {
	if yamlnode.IsEmpty(i.Spec("sync")) {
		return unit.Built{}
	}
	fields, isKnown := sourceFields[yamlnode.Text(i.sync("kind"))]
	if !isKnown || i.sync("url") == nil || i.sync("ref") == nil || i.sync("path") == nil {
		const message = "the sync was not followed, since it needs a kind of source, a url, a ref and a path"
		return unit.Failed(i.Unchecked(i.Spec("sync"), message))
	}
	name := cmp.Or(i.sync("name"), yamlnode.NewString(cmp.Or(i.Namespace(), deployer.BootstrapSource)))

	source := yamlnode.MappingOf("interval", cmp.Or(i.sync("interval"), yamlnode.NewString("1m")))
	yamlnode.Put(source, fields.url, i.sync("url"))
	yamlnode.Put(source, fields.ref[0], nested(fields.ref[1:], i.sync("ref")))
	yamlnode.Put(source, "provider", i.sync("provider"))
	if secret := i.sync("pullSecret"); yamlnode.Text(secret) != "" {
		yamlnode.Put(source, "secretRef", yamlnode.MappingOf("name", secret))
	}

	root := yamlnode.FromValue(map[string]any{"interval": "10m", "prune": true})
	yamlnode.Put(root, "path", i.sync("path"))
	yamlnode.Put(root, "sourceRef", yamlnode.Put(yamlnode.MappingOf("kind", i.sync("kind")), "name", name))

	return i.Built([]*yaml.Node{
		i.object(deployer.FluxSources, i.sync("kind").Value, name, source),
		i.object(deployer.FluxKustomization.Group, deployer.FluxKustomization.Kind, name, root),
	}, i.Spec("sync"))
}

// nested puts a value below some keys.
func nested(keys []string, value *yaml.Node) *yaml.Node {
	for _, key := range slices.Backward(keys) {
		value = yamlnode.MappingOf(key, value)
	}
	return value
}

func (i instance) object(group, kind string, name, spec *yaml.Node) *yaml.Node {
	object := yamlnode.FromValue(map[string]any{"apiVersion": group + "/v1", "kind": kind})
	metadata := yamlnode.MappingOf("name", name)
	if namespace := i.Namespace(); namespace != "" {
		yamlnode.Put(metadata, "namespace", yamlnode.NewString(namespace))
	}
	yamlnode.Put(object, "metadata", metadata)
	yamlnode.Put(object, "spec", spec)
	return withCommonMetadata(i.NodeBuilder, i.MadeFrom(i.Spec("sync"), object))
}

// missingField matches the errors of a JSON patch that names a field which does not exist.
var missingField = lazy.Regexp(`missing (path|key|value)|nonexistent (key|path)`)

// patched applies the instance's patches, except those that are meant for Flux's controllers.
func (i instance) patched(built unit.Built) (unit.Built, error) {
	for _, patch := range yamlnode.Items(i.Spec("kustomize", "patches")) {
		if len(built.Sources) == 0 || built.Missing == unit.TheBuild || !i.mayTarget(patch) {
			continue
		}
		request := kustomize.Request{
			Added:     yamlnode.MappingOf("patches", yamlnode.NewList(patch)),
			Locate:    i.Locator(patch),
			IsPartial: true, // Flux's controllers are not built
		}
		changed, err := kustomize.Transform(i.cluster.Input.Unfocused(), built, request)
		if err != nil {
			return unit.Built{}, err
		}
		// The specification does not list all fields of the two objects, so the real ones may have this field.
		needsField := func(f finding.Finding) bool { return missingField().MatchString(f.Message()) }
		if slices.ContainsFunc(changed.Findings, needsField) {
			f := i.Unchecked(patch, "this patch needs a field that the sync does not give, so it was not applied")
			changed = unit.Merge(built, unit.Built{Findings: []finding.Finding{f}, Missing: unit.SomeObjects})
		}
		built = changed
	}
	return built, nil
}

// mayTarget reports whether a patch's kind lets it apply to the source or the Kustomization.
func (i instance) mayTarget(patch *yaml.Node) bool {
	kinds := []string{yamlnode.Text(i.sync("kind")), deployer.FluxKustomization.Kind}
	if target := yamlnode.Get(patch, "target"); !yamlnode.IsNull(target) {
		pattern, err := regexp.Compile("^(?:" + cmp.Or(yamlnode.TextAt(target, "kind"), ".*") + ")$")
		return err != nil || slices.ContainsFunc(kinds, pattern.MatchString) // kustomize reports a bad pattern
	}
	tree := gitops.FirstTreeIn(yamlnode.TextAt(patch, "patch"))
	return tree != nil && slices.Contains(kinds, yamlnode.TextAt(tree.Root, "kind"))
}
