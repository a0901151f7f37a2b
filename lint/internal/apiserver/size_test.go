package apiserver

import (
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/schemas"
)

func TestSizes(t *testing.T) {
	// record is what kubectl records for the ConfigMap below, without its value.
	const record = `{"apiVersion":"v1","data":{"a":""},"kind":"ConfigMap",` +
		`"metadata":{"annotations":{},"name":"a","namespace":"shop"}}` + "\n"
	const room = maxAnnotations - len("kubectl.kubernetes.io/last-applied-configuration") - len(record)
	configMap := func(value string) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: '" + value + "'}}"
	}
	role := func(verb string) string {
		return "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: a}, " +
			"rules: [{apiGroups: [a], resources: [a], verbs: ['" + verb + "']}]}"
	}
	for name, c := range map[string]struct {
		text                             string
		refused, conditional, clientOnly int
	}{
		"the longest record":          {text: configMap(strings.Repeat("a", room))},
		"one byte more":               {text: configMap(strings.Repeat("a", room+1)), clientOnly: 1},
		"a record that escapes fill":  {text: configMap(strings.Repeat("<", room/6+1)), clientOnly: 1},
		"a request that escapes fill": {text: configMap(strings.Repeat("<", maxRequest/6)), refused: 1},
		"too large for etcd":          {text: role(strings.Repeat("a", maxStored)), conditional: 1, clientOnly: 1},
		"stored without escapes":      {text: role(strings.Repeat("<", maxStored/5)), clientOnly: 1},
	} {
		t.Run(name, func(t *testing.T) {
			v := judge(t, schemas.Latest(), c.text, "")
			clientOnly := v.RefusedIn[unit.ClientSide]
			if len(v.Errors) != c.refused || len(v.Conditional) != c.conditional || len(clientOnly) != c.clientOnly {
				t.Errorf("errors: %v; conditional: %v; by mode: %v", v.Errors, v.Conditional, v.RefusedIn)
			}
		})
	}
}
