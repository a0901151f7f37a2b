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

// target selects objects as a kustomize target does: each field is a regular expression
// for the whole value. The kind may also be any name that kubectl accepts, such as deploy.
type target struct {
	selector                              types.Selector
	group, version, kind, name, namespace *regexp.Regexp
	kinds                                 *kindset.Set
	labels, annotations                   labels.Selector
	catalog                               *openapi.Catalog
	// from and to are Config.NamespaceFrom and Config.Namespace.
	from, to string
	// anyScope ignores the target's namespace for a cluster-scoped kind.
	anyScope bool
	// excludesMoved excludes an object that an earlier rendering may have moved, since it may be
	// a different object of the same name.
	excludesMoved bool
}

func newTarget(selector types.Selector, config *Config, catalog *openapi.Catalog) (_ *target, err error) {
	t := &target{selector: selector, catalog: catalog, from: config.NamespaceFrom, to: config.Namespace}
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
	t.group = whole("group", selector.Group)
	t.version = whole("version", selector.Version)
	t.kind = whole("kind", selector.Kind)
	t.name = whole("name", selector.Name)
	t.namespace = whole("namespace", selector.Namespace)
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
	return t, nil
}

func matches(pattern *regexp.Regexp, text string) bool {
	return pattern == nil || pattern.MatchString(text)
}

// selects reports whether the target matches an object. A nil target matches every object.
// A target with a name still matches its object after an earlier rendering has moved it to the new namespace.
func (t *target) selects(o *manifest.Object) bool {
	if t == nil {
		return true
	}
	if !t.selectsAnywhere(o) || !t.hasName(o) {
		return false
	}
	return t.hasNamespace(o) || t.name != nil && !t.excludesMoved && t.mayHaveMoved(t.namespace, o.Namespace())
}

// mayHaveSelected reports whether an earlier rendering could have selected the object, before moving it.
func (t *target) mayHaveSelected(o *manifest.Object) bool {
	if o.GroupKind() == reftable.Namespace {
		return t.mayHaveMoved(t.name, o.Name()) && t.selectsAnywhere(o)
	}
	return t.mayHaveMoved(t.namespace, o.Namespace()) && t.hasName(o) && t.selectsAnywhere(o)
}

// mayHaveMoved reports whether an object that is now in a namespace may have been moved there
// from a namespace that the pattern matches.
func (t *target) mayHaveMoved(from *regexp.Regexp, now string) bool {
	return t.to != "" && now == t.to && (t.from == "" || matches(from, t.from))
}

// selectsAnywhere is like selects, but ignores the name and the namespace.
func (t *target) selectsAnywhere(o *manifest.Object) bool {
	return t.hasKind(o) && t.hasLabels(o) && t.hasAnnotations(o)
}

func (t *target) hasKind(o *manifest.Object) bool {
	hasKind := matches(t.kind, o.Kind) || t.kinds.Has(o.GroupVersionKind)
	return hasKind && matches(t.group, o.Group) && matches(t.version, o.Version)
}

func (t *target) hasLabels(o *manifest.Object) bool {
	return t.labels.Empty() || t.labels.Matches(labels.Set(o.Labels()))
}

func (t *target) hasAnnotations(o *manifest.Object) bool {
	if t.annotations.Empty() {
		return true
	}
	return t.annotations.Matches(labels.Set(yamlnode.Strings(o.Get("metadata", "annotations"))))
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
	return matches(t.namespace, cmp.Or(o.Namespace(), "default")) ||
		matchesOriginal(t.namespace, o, host.PreviousNamespacesAnnotation)
}

func matchesOriginal(pattern *regexp.Regexp, o *manifest.Object, annotation string) bool {
	name := originalValue(o, annotation)
	return name != "" && pattern.MatchString(name)
}

// originalValue returns the first entry of one of kustomize's annotations of previous names or namespaces:
// the value that the object had before kustomize changed it.
func originalValue(o *manifest.Object, annotation string) string {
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
