package yamlnode

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// plan caches what reflection says about a type. It is empty until prepare is called, since a run
// needs only a few of the many types that a pod can contain.
type plan struct {
	of   reflect.Type
	once sync.Once

	// custom is set if the type has its own UnmarshalJSON.
	custom bool
	// element is the plan for what a pointer, a slice or a map contains.
	element *plan
	// fields contains a struct's fields by their JSON names.
	fields map[string]plannedField
}

type plannedField struct {
	index []int
	plan  *plan
}

var (
	plans       lazy.Map[reflect.Type, *plan]
	unmarshaler = reflect.TypeFor[json.Unmarshaler]()
)

func planFor(t reflect.Type) *plan {
	return plans.Get(t, func(t reflect.Type) *plan { return &plan{of: t} })
}

func (p *plan) prepare() {
	p.once.Do(func() {
		p.custom = reflect.PointerTo(p.of).Implements(unmarshaler)
		switch kind := p.of.Kind(); {
		case p.custom:
		case kind == reflect.Struct:
			p.fields = map[string]plannedField{}
			p.addFields(p.of, nil)
		case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Map:
			p.element = planFor(p.of.Elem())
		}
	})
}

func (p *plan) addFields(t reflect.Type, prefix []int) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		index := slices.Concat(prefix, field.Index)
		switch {
		case name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct:
			p.addFields(field.Type, index)
		case name != "" && name != "-" && field.IsExported():
			p.fields[name] = plannedField{index, planFor(field.Type)}
		}
	}
}
