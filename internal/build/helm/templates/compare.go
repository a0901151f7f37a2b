package templates

import (
	"errors"
	"fmt"
	"reflect"
)

// equalsAny implements eq. The one of package template prints the values that it cannot compare,
// which never ends for a mapping that contains itself.
func (b *budget) equalsAny(value reflect.Value, others ...reflect.Value) (bool, error) {
	if len(others) == 0 {
		return false, errors.New("missing argument for comparison")
	}
	for _, other := range others {
		if same, err := b.equal(unwrap(value), unwrap(other)); same || err != nil {
			return same, err
		}
	}
	return false, nil
}

// differs implements ne.
func (b *budget) differs(value, other reflect.Value) (bool, error) {
	same, err := b.equalsAny(value, other)
	return !same, err
}

func (b *budget) equal(x, y reflect.Value) (bool, error) {
	const comparedPerStep = 4096
	switch kind := basicKind(x); {
	case x.CanInt() && y.CanUint():
		return x.Int() >= 0 && uint64(x.Int()) == y.Uint(), nil
	case x.CanUint() && y.CanInt():
		return b.equal(y, x)
	case !x.IsValid() || !y.IsValid():
		return isNil(x) && isNil(y), nil
	case kind != basicKind(y):
		return false, fmt.Errorf("incompatible types for comparison: %v and %v", x.Type(), y.Type())
	case kind == reflect.String:
		return x.String() == y.String(), b.step(min(x.Len(), y.Len()) / comparedPerStep)
	case kind == reflect.Int:
		return x.Int() == y.Int(), nil
	case kind == reflect.Uint:
		return x.Uint() == y.Uint(), nil
	case kind == reflect.Float64:
		return x.Float() == y.Float(), nil
	case isNil(x) || isNil(y):
		return isNil(x) && isNil(y), nil
	case !y.Type().Comparable():
		return false, fmt.Errorf("non-comparable type %v; use deepEqual", y.Type())
	}
	return x.Interface() == y.Interface(), nil
}

// unwrap returns the value within an interface. It returns any other value as it is.
func unwrap(value reflect.Value) reflect.Value {
	if value.Kind() == reflect.Interface {
		return value.Elem()
	}
	return value
}

// basicKind returns a value's kind, with one kind for all sizes of a number.
func basicKind(value reflect.Value) reflect.Kind {
	switch {
	case value.CanInt():
		return reflect.Int
	case value.CanUint():
		return reflect.Uint
	case value.CanFloat():
		return reflect.Float64
	}
	return value.Kind()
}

func isNil(value reflect.Value) bool {
	switch value.Kind() {
	case reflect.Invalid:
		return true
	case reflect.Map, reflect.Slice, reflect.Pointer:
		return value.IsNil()
	}
	return false
}
