package render

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/imagetable"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

// imageEditor applies the image rules, the registries and the pull policy.
type imageEditor struct {
	catalog    *openapi.Catalog
	rules      *imageRules
	mirrors    mirrors
	fields     []imageField
	pullPolicy string
	// isSkipped reports whether an image must be left for someone else to change. It may be nil.
	isSkipped func(*manifest.Object, imagetable.Field) bool
	// fullNames maps each image name that was seen, as written, to its normalized form.
	fullNames sync.Map
}

// imageField is a parsed entry of Config.ImageFields.
type imageField struct {
	target *target
	path   []string
}

func newImageEditor(config *Config, catalog *openapi.Catalog) (_ *imageEditor, err error) {
	e := &imageEditor{catalog: catalog, pullPolicy: config.ImagePullPolicy, mirrors: newMirrors(config.Registries)}
	if e.rules, err = newImageRules(config, catalog); err != nil {
		return nil, err
	}
	e.rules.indexResults(func(from image.Reference, rules ruleScope) image.Reference {
		result, _ := e.applyUntilStable(from, rules, image.Normalize, func(*imageRule) {})
		return result
	})
	for i, given := range config.ImageFields {
		field := imageField{path: utils.PathSplitter(strings.ReplaceAll(given.Path, "[]", ""), "/")}
		selector := types.Selector{ResId: resid.ResId{Gvk: given.Gvk}}
		if field.target, err = newTarget(selector, config, catalog); err != nil {
			return nil, fmt.Errorf("imageFields[%d]: %w", i, err)
		}
		e.fields = append(e.fields, field)
	}
	return e, nil
}

func (e *imageEditor) find(object *manifest.Object, templates []pods.Template) []imagetable.Field {
	var extra []*yaml.Node
	for _, field := range e.fields {
		if field.target.selects(object) {
			extra = append(extra, imagetable.At(object.Node, field.path)...)
		}
	}
	return imagetable.Find(object, templates, extra...)
}

func (e *imageEditor) apply(object *manifest.Object, templates []pods.Template) (findings []finding.Finding) {
	changesImages := len(e.rules.all) > 0 || !e.mirrors.isEmpty()
	if !changesImages && e.pullPolicy == "" {
		return nil
	}
	fields := e.find(object, templates)
	for _, field := range fields {
		if err := e.edit(object, field); err != nil {
			findings = append(findings, object.Finding(finding.RenderFailed, field.NodeToBlame(), "%v", err))
		}
	}
	if changesImages {
		findings = append(findings, e.findLeftovers(object, fields)...)
	}
	return findings
}

func (e *imageEditor) edit(object *manifest.Object, field imagetable.Field) error {
	from := field.Image()
	to, matches, stable := e.rewrite(from, e.rules.inScope(object, field.ContainerName))
	if !stable {
		markAsUsed(matches...)
		return errors.New("the image rules and registries rename this image in a circle")
	}
	if e.isSkipped == nil || !e.isSkipped(object, field) {
		markAsUsed(matches...)
		if err := setImage(field, from, to); err != nil {
			return err
		}
	}
	setPullPolicy(field.Container, cmp.Or(pullPolicyOf(matches), e.pullPolicy))
	return nil
}

func setImage(field imagetable.Field, from, to image.Reference) error {
	// If the field cannot hold the new name, findLeftovers reports it.
	if to == from || !field.Accepts(to) {
		return nil
	}
	if err := field.Set(to); err != nil {
		return fmt.Errorf("this image cannot become %s: %w", to, err)
	}
	return nil
}

func setPullPolicy(container pods.Container, pullPolicy string) {
	if pullPolicy == "" || container.Node == nil {
		return
	}
	// An operator fills in a container without an image, and may not take a policy at all.
	_, allowed := container.Schema.Field("imagePullPolicy")
	if allowed && (yamlnode.TextAt(container.Node, "image") != "" || container.Schema.Name() != "") {
		yamlnode.SetAfter(container.Node, "image", "imagePullPolicy", pullPolicy)
	}
}

// rewrite returns the new image and the rules that match. If the rules form a cycle, stable is false.
func (e *imageEditor) rewrite(
	from image.Reference, rules ruleScope,
) (to image.Reference, matches []*imageRule, stable bool) {
	matched := func(rule *imageRule) { matches = append(matches, rule) }
	to, stable = e.applyUntilStable(from, rules, e.fullName, matched)
	// A rule also matches its own result, or a second rendering would lose the rule's pull policy.
	rules.eachWithResult(image.Reference{Name: e.fullName(to.Name), Tag: to.Tag, Digest: to.Digest}, matched)
	if to.Name == "" {
		to = from
	}
	return to, matches, stable
}

// applyUntilStable applies the rules in order and then the registries, and repeats this until the image
// stops changing: a second rendering must find nothing left to do.
func (e *imageEditor) applyUntilStable(
	reference image.Reference, rules ruleScope, fullName func(string) string, applied func(*imageRule),
) (_ image.Reference, stable bool) {
	for range len(e.rules.all) + len(e.mirrors.targets) + 2 {
		before := reference
		rule := rules.next(nil, fullName(reference.Name))
		for rule != nil {
			applied(rule)
			reference = rule.applyTo(reference)
			rule = rules.next(rule, fullName(reference.Name))
		}
		reference.Name = e.mirrors.move(reference.Name, fullName(reference.Name))
		if reference == before {
			return reference, true
		}
	}
	return reference, false
}

// fullName is a cached image.Normalize. The cache also records the names for suggestionFor.
func (e *imageEditor) fullName(name string) string {
	full, ok := e.fullNames.Load(name)
	if !ok {
		full, _ = e.fullNames.LoadOrStore(name, image.Normalize(name))
	}
	return full.(string)
}
