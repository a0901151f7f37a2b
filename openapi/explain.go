package openapi

import (
	"cmp"
	"slices"
	"strings"
)

// Fact is one thing that a schema says about a field, such as its type.
type Fact struct{ Name, Text string }

// Explain lists what an object's schema says about one of its fields, apart from the description.
func (s Schema) Explain(name string) []Fact {
	field, _ := s.Field(name)
	required := "no"
	if s.Requires(name) {
		required = "yes"
	}
	values := slices.Concat(field.Enum(), field.Element().Enum())
	if field.Type() != "boolean" {
		values = append(values, field.Literals()...)
	}
	return slices.DeleteFunc([]Fact{
		{"type", field.TypeName()},
		{"required", required},
		{"default", string(field.Default())},
		{"values", strings.Join(values, ", ")},
		{"patch strategy", field.PatchStrategy()},
		{"merge key", strings.Join(field.MergeKeys(), ", ")},
	}, func(fact Fact) bool { return fact.Text == "" })
}

// TypeName returns the type as Go would write it, such as []Container.
func (s Schema) TypeName() string {
	switch name := s.Name(); {
	case s.Type() == "array":
		return "[]" + s.Element().TypeName()
	case s.Type() == "object" && s.Element().Type() != "":
		return "map[string]" + s.Element().TypeName()
	case s.Type() == "object" && name != "":
		return name[strings.LastIndexByte(name, '.')+1:]
	}
	return cmp.Or(s.Type(), "any")
}
