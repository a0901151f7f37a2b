package render

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/kindset"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

// coreGroup is the pattern for the group that has no name.
const coreGroup = "^$"

// target selects objects as kustomize's does: each field is a regular expression
// for the whole value. The kind may also be any name that kubectl takes.
type target struct {
	selector                              types.Selector
	group, version, kind, name, namespace *regexp.Regexp
	kinds                                 *kindset.Set
	labels, annotations                   labels.Selector
	catalog                               *openapi.Catalog
	// from and to are the move's namespaces.
	from, to string
	// anyScope ignores the target's namespace for a cluster-scoped kind.
	anyScope bool
	// unmoved leaves out what an earlier rendering may have moved, since that may be another object of the same name.
	unmoved bool
}

func newTarget(selector types.Selector, config *Config, catalog *openapi.Catalog) (_ *target, err error) {
	t := &target{selector: selector, catalog: catalog}
	whole := func(field, pattern string) *regexp.Regexp {
		if pattern == "" || err != nil {
			return nil
		}
		compiled, failure := regexp.Compile("^(?:" + pattern + ")$")
		if failure != nil {
			err = fmt.Errorf("target %s: %w", field, failure)
		}
		return compiled
	}
	t.group, t.version, t.kind = whole("group", selector.Group), whole("version", selector.Version), whole("kind", selector.Kind)
	t.name, t.namespace = whole("name", selector.Name), whole("namespace", selector.Namespace)
	if err != nil {
		return nil, err
	}
	if t.labels, err = labels.Parse(selector.LabelSelector); err != nil {
		return nil, fmt.Errorf("target labelSelector: %w", err)
	}
	if t.annotations, err = labels.Parse(selector.AnnotationSelector); err != nil {
		return nil, fmt.Errorf("target annotationSelector: %w", err)
	}
	kind := selector.Kind
	if selector.Group != "" && !strings.Contains(kind, ".") {
		kind += "." + selector.Group
	}
	if t.kinds, err = kindset.New(catalog, kind); err != nil {
		return nil, fmt.Errorf("target kind: %w", err)
	}
	t.from, t.to = config.NamespaceFrom, config.Namespace
	return t, nil
}

func matches(pattern *regexp.Regexp, text string) bool {
	return pattern == nil || pattern.MatchString(text)
}

// selects is true of every object for a nil target. One that names an object
// still finds it where an earlier rendering has moved it.
func (t *target) selects(o *manifest.Object) bool {
	return t == nil || t.selectsAnywhere(o) && t.hasName(o) && (t.hasNamespace(o) || t.name != nil && !t.unmoved && t.mayHaveMoved(t.namespace, o.Namespace()))
}

// mayHaveSelected reports whether an earlier rendering could have selected the object, before moving it.
func (t *target) mayHaveSelected(o *manifest.Object) bool {
	if o.GroupKind() == reftable.Namespace {
		return t.mayHaveMoved(t.name, o.Name()) && t.selectsAnywhere(o)
	}
	return t.mayHaveMoved(t.namespace, o.Namespace()) && t.hasName(o) && t.selectsAnywhere(o)
}

func (t *target) mayHaveMoved(from *regexp.Regexp, now string) bool {
	return t.to != "" && now == t.to && (t.from == "" || matches(from, t.from))
}

func (t *target) selectsAnywhere(o *manifest.Object) bool {
	return (matches(t.kind, o.Kind) || t.kinds.Has(o.GroupVersionKind)) && matches(t.group, o.Group) && matches(t.version, o.Version) &&
		(t.labels.Empty() || t.labels.Matches(labels.Set(o.Labels()))) &&
		(t.annotations.Empty() || t.annotations.Matches(labels.Set(yamlnode.Strings(o.Get("metadata", "annotations")))))
}

func (t *target) hasName(o *manifest.Object) bool {
	return matches(t.name, o.Name()) || matchesOriginal(t.name, o, host.PreviousNamesAnnotation)
}

func (t *target) hasNamespace(o *manifest.Object) bool {
	switch {
	case t.namespace == nil:
		return true
	case t.catalog.Scope(o.GroupKind()) == openapi.ClusterScoped:
		return t.anyScope
	}
	return matches(t.namespace, cmp.Or(o.Namespace(), "default")) || matchesOriginal(t.namespace, o, host.PreviousNamespacesAnnotation)
}

func matchesOriginal(pattern *regexp.Regexp, o *manifest.Object, annotation string) bool {
	name := original(o, annotation)
	return name != "" && pattern.MatchString(name)
}

// original is what an object was called before kustomize renamed it.
func original(o *manifest.Object, annotation string) string {
	name, _, _ := strings.Cut(o.Annotation(annotation), ",")
	return name
}

func (t *target) String() string {
	s := t.selector
	var parts []string
	for _, field := range [][2]string{
		{"kind", s.Kind}, {"group", s.Group}, {"version", s.Version}, {"namespace", s.Namespace}, {"name", s.Name},
		{"labelSelector", s.LabelSelector}, {"annotationSelector", s.AnnotationSelector},
	} {
		if field[1] != "" && field[1] != coreGroup {
			parts = append(parts, field[0]+": "+strings.ReplaceAll(field[1], `\.`, "."))
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
