package pattern

import (
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// path is the keys and indexes down to a part of an object or a pattern.
type path []yamlnode.PathElement

func key(name string) yamlnode.PathElement { return yamlnode.PathElement{Key: name} }
func index(i int) yamlnode.PathElement     { return yamlnode.PathElement{Index: i, InList: true} }

func (p path) endsIn(parent, child string) bool {
	return len(p) >= 2 && p[len(p)-2].Key == parent && p[len(p)-1].Key == child
}

// field writes the path as Kubernetes does: spec.containers[0].image.
func (p path) field() (field string) {
	for _, element := range p {
		if element.InList {
			field += "[" + strconv.Itoa(element.Index) + "]"
		} else {
			field = yamlnode.JoinPath(field, element.Key)
		}
	}
	return field
}

// kyvernoPath writes the path as Kyverno does: /spec/containers/0/image/.
func (p path) kyvernoPath() string {
	var text strings.Builder
	for _, element := range p {
		if element.InList {
			element.Key = strconv.Itoa(element.Index)
		}
		text.WriteString("/" + element.Key)
	}
	return text.String() + "/"
}
