package pattern

import (
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// path is a way down an object or a pattern.
type path []yamlnode.Turn

func key(name string) yamlnode.Turn { return yamlnode.Turn{Key: name} }
func index(i int) yamlnode.Turn     { return yamlnode.Turn{Index: i, InList: true} }

func (p path) endsIn(parent, child string) bool {
	return len(p) >= 2 && p[len(p)-2].Key == parent && p[len(p)-1].Key == child
}

// field writes the path as Kubernetes does: spec.containers[0].image.
func (p path) field() (field string) {
	for _, turn := range p {
		if turn.InList {
			field += "[" + strconv.Itoa(turn.Index) + "]"
		} else {
			field = yamlnode.JoinPath(field, turn.Key)
		}
	}
	return field
}

// slashed writes the path as Kyverno does: /spec/containers/0/image/.
func (p path) slashed() string {
	var text strings.Builder
	for _, turn := range p {
		if turn.InList {
			turn.Key = strconv.Itoa(turn.Index)
		}
		text.WriteString("/" + turn.Key)
	}
	return text.String() + "/"
}
