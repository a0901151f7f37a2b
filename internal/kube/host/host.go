// Package host reads the annotations and comments that kustomize, kpt, Helm and kubectl add to objects.
// These programs are the hosts: they run Slipway as a plugin, or their output is piped into it.
package host

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const (
	// KustomizeAnnotation is on every object that kustomize hands to a plugin.
	KustomizeAnnotation = "kustomize.config.k8s.io/id"
	// PreviousNamesAnnotation lists an object's names before each of kustomize's renames,
	// oldest first and separated by commas.
	PreviousNamesAnnotation = "internal.config.kubernetes.io/previousNames"
	// PreviousNamespacesAnnotation lists the namespaces that go with those names.
	PreviousNamespacesAnnotation = "internal.config.kubernetes.io/previousNamespaces"
	// OriginAnnotation is where kustomize records the file that an object came from.
	OriginAnnotation = "config.kubernetes.io/origin"
	// LastAppliedAnnotation is where kubectl keeps a copy of the manifest, values and all.
	LastAppliedAnnotation = "kubectl.kubernetes.io/last-applied-configuration"

	// helmFileAnnotation is where Helm tells a post-renderer which template an object came from.
	helmFileAnnotation = "postrenderer.helm.sh/postrender-filename"
	// internalPrefix starts the annotations that the KRM function protocol reserves for the host.
	internalPrefix = "internal.config.kubernetes.io/"
)

// trackingAnnotations are the annotations without internalPrefix by which a host tracks an object.
var trackingAnnotations = []string{
	"config.kubernetes.io/path", "config.kubernetes.io/index", "config.k8s.io/id",
	OriginAnnotation, KustomizeAnnotation, helmFileAnnotation,
}

// IsTrackingAnnotation reports whether a host needs an annotation to recognize an object in a function's output.
func IsTrackingAnnotation(key string) bool {
	return strings.HasPrefix(key, internalPrefix) || slices.Contains(trackingAnnotations, key)
}

var (
	helmSource      = lazy.Regexp(`^(?:\s*#.*\n)*?\s*# Source: (\S.*?)\s*\n`)
	kustomizeOrigin = lazy.Regexp(`(?m)^(?:path|configuredIn): ["']?(.+?)["']?$`)
)

// IsResourceList reports whether a document's root is the KRM function protocol's wrapper.
func IsResourceList(root *yaml.Node) bool {
	return yamlnode.TextAt(root, "kind") == "ResourceList" &&
		strings.HasPrefix(yamlnode.TextAt(root, "apiVersion"), "config.kubernetes.io/")
}

// Path returns the file that the host read an object from, or "".
func Path(object *yaml.Node) string { return functionAnnotation(object, "path") }

// Origin is the file that an object was generated from, as its host recorded it.
type Origin struct {
	File string
	// Index is the object's position in that file, if the host gave one.
	Index int
}

// maxCommentOffset is how many bytes at the start of a document are searched for Helm's "# Source:" comment.
const maxCommentOffset = 4096

// OriginOf reads an origin from a document's text, or from an object in it, which may be nil.
func OriginOf(document []byte, object *yaml.Node) Origin {
	if match := helmSource().FindSubmatch(document[:min(len(document), maxCommentOffset)]); match != nil {
		return Origin{File: string(match[1])}
	}
	if match := kustomizeOrigin().FindStringSubmatch(annotation(object, OriginAnnotation)); match != nil {
		return Origin{File: match[1]}
	}
	if file := annotation(object, helmFileAnnotation); file != "" {
		return Origin{File: file}
	}
	if IsInKustomize(object) {
		return Origin{} // the paths that kustomize gives are invented
	}
	index, _ := strconv.Atoi(functionAnnotation(object, "index"))
	return Origin{File: Path(object), Index: index}
}

// functionAnnotation returns an annotation of the KRM function protocol, by its current name or else its legacy one.
func functionAnnotation(object *yaml.Node, name string) string {
	return cmp.Or(annotation(object, internalPrefix+name), annotation(object, "config.kubernetes.io/"+name))
}

func annotation(object *yaml.Node, key string) string {
	return yamlnode.TextAt(object, "metadata", "annotations", key)
}
