package yamlnode

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Decode fills the Go value that into points to, as the API server's strict JSON
// decoder would, but without writing any JSON. It goes on after a fault, so that
// all faults are found. A value that only has the wrong quoting, such as "80" for
// an integer, is reported and then decoded as it was meant.
func Decode[T any](n *yaml.Node, into T) []Fault {
	var d decoder
	target := reflect.ValueOf(into).Elem()
	d.decode(n, target, planFor(target.Type()))
	return d.faults
}

var quantityType = reflect.TypeFor[resource.Quantity]()

const (
	quantityHelp = "write a number and a suffix such as m, k, M, G, Ki, Mi or Gi: 250m, 512Mi"
	base64Help   = "encode it, with its = padding; a Secret takes plain text under stringData"
)

type decoder struct{ faults []Fault }

// decode stores n in target, and reports whether it succeeded. Null leaves target as it is, and succeeds.
func (d *decoder) decode(n *yaml.Node, target reflect.Value, p *plan) bool {
	p.prepare()
	switch kind := target.Kind(); {
	case IsNull(n):
		return true
	case p.custom:
		return d.decodeCustom(n, target)
	case kind == reflect.Pointer:
		value := reflect.New(target.Type().Elem())
		ok := d.decode(n, value.Elem(), p.element)
		if ok {
			target.Set(value)
		}
		return ok
	case kind == reflect.Interface: // such as the valuesInline of a kustomization's chart
		target.Set(reflect.ValueOf(ToValue(n)))
		return true
	case kind == reflect.Struct:
		return d.decodeStruct(n, target, p)
	case kind == reflect.Map:
		return d.decodeMap(n, target, p)
	case kind == reflect.Slice:
		return d.decodeSlice(n, target, p)
	}
	return d.decodeScalar(n, target)
}

// mismatch records that n is not of the wanted type. It always returns false.
func (d *decoder) mismatch(n *yaml.Node, wanted string) bool {
	d.faults = append(d.faults, Mismatch(n, wanted))
	return false
}

func (d *decoder) decodeCustom(n *yaml.Node, target reflect.Value) bool {
	err := target.Addr().Interface().(json.Unmarshaler).UnmarshalJSON(AppendJSON(nil, n))
	switch {
	case err == nil:
		return true
	case target.Type() == quantityType:
		d.faults = append(d.faults, unreadable(n, "not a quantity", quantityHelp))
	default:
		d.faults = append(d.faults, unreadable(n, strings.TrimPrefix(err.Error(), "json: "), ""))
	}
	return false
}

func (d *decoder) decodeStruct(n *yaml.Node, target reflect.Value, p *plan) bool {
	if !IsMapping(n) {
		return d.mismatch(n, WantMapping)
	}
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i].Value
		value := n.Content[i+1]
		if field, ok := p.fields[key]; ok {
			d.decode(value, target.FieldByIndex(field.index), field.plan)
		} else {
			d.faults = append(d.faults, UnknownField(n, key, value, slices.Collect(maps.Keys(p.fields))))
		}
	}
	return true
}

func (d *decoder) decodeMap(n *yaml.Node, target reflect.Value, p *plan) bool {
	if !IsMapping(n) {
		return d.mismatch(n, WantMapping)
	}
	target.Set(reflect.MakeMapWithSize(target.Type(), len(n.Content)/2))
	key := reflect.New(target.Type().Key()).Elem()
	value := reflect.New(target.Type().Elem()).Elem()
	for i := 0; i < len(n.Content); i += 2 {
		key.SetString(n.Content[i].Value)
		value.SetZero()
		// An unreadable value still keeps its key, which other fields may need.
		if d.decode(n.Content[i+1], value, p.element) || value.Kind() == reflect.Slice {
			target.SetMapIndex(key, value)
		}
	}
	return true
}

func (d *decoder) decodeSlice(n *yaml.Node, target reflect.Value, p *plan) bool {
	if !IsList(n) && target.Type().Elem().Kind() == reflect.Uint8 {
		return d.decodeBytes(n, target)
	}
	if !IsList(n) {
		return d.mismatch(n, WantList)
	}
	target.Set(reflect.MakeSlice(target.Type(), len(n.Content), len(n.Content)))
	for i, item := range n.Content {
		d.decode(item, target.Index(i), p.element)
	}
	return true
}

// decodeBytes decodes a []byte, which JSON writes as a string in base64.
func (d *decoder) decodeBytes(n *yaml.Node, target reflect.Value) bool {
	if n.Tag != StringTag {
		return d.mismatch(n, WantString)
	}
	data, err := base64.StdEncoding.DecodeString(n.Value)
	if err != nil {
		d.faults = append(d.faults, unreadable(n, "the value is not base64", base64Help))
		return false
	}
	target.SetBytes(data)
	return true
}

func (d *decoder) decodeScalar(n *yaml.Node, target reflect.Value) bool {
	switch {
	case target.Kind() == reflect.String:
		target.SetString(Text(n))
		if n.Tag == StringTag {
			return true
		}
		d.mismatch(n, WantString)
		return n.Kind == yaml.ScalarNode
	case target.Kind() == reflect.Bool:
		value, spellsBool := ParseBool(Text(n))
		target.SetBool(value)
		if n.Tag == BoolTag {
			return true
		}
		d.mismatch(n, WantBool)
		return spellsBool
	case target.CanFloat():
		value, ok := Float(n)
		target.SetFloat(value)
		return ok || d.mismatch(n, WantNumber)
	}
	return d.decodeInteger(n, target)
}

func (d *decoder) decodeInteger(n *yaml.Node, target reflect.Value) bool {
	value, ok := Int(n)
	if !ok {
		d.mismatch(n, WantInt)
		var err error
		if value, err = strconv.ParseInt(Text(n), 10, 32); err != nil {
			return false
		}
	}
	switch {
	case target.CanInt() && !target.OverflowInt(value):
		target.SetInt(value)
	case target.CanUint() && value >= 0 && !target.OverflowUint(uint64(value)):
		target.SetUint(uint64(value))
	default:
		message := fmt.Sprintf("the number does not fit in %d bits", target.Type().Bits())
		d.faults = append(d.faults, Fault{Node: n, Message: message})
		return false
	}
	return true
}

// Holds reports whether the field that steps lead to is set in a Go value, whose type must be one that Decode can fill.
func Holds[T any](value T, steps []Step) bool {
	at := reflect.ValueOf(value)
	p := planFor(at.Type())
	for _, step := range steps {
		p.prepare()
		if at.Kind() == reflect.Pointer {
			at, p = at.Elem(), p.element
			p.prepare()
		}
		switch field, known := p.fields[step.Key()]; {
		case !at.IsValid():
			return false
		case p.custom:
			return true
		case known:
			at, p = at.FieldByIndex(field.index), field.plan
		case at.Kind() == reflect.Map:
			at, p = at.MapIndex(reflect.ValueOf(step.Key()).Convert(at.Type().Key())), p.element
		case at.Kind() == reflect.Slice && step.Index < at.Len():
			at, p = at.Index(step.Index), p.element
		default:
			return false
		}
	}
	return at.IsValid() && (at.Kind() == reflect.Struct || !at.IsZero())
}
