package reads

import (
	"slices"
	"text/template/parse"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// fieldRead is an operand that reads a field which Helm does not put into the root context.
type fieldRead struct {
	ForeignField
	// from has the objects that the field is read from.
	from set
}

func isRootField(name string) bool {
	_, isMethod := methods[name]
	return isMethod || slices.Contains(templates.RootFields, name)
}

// noteField records that an operand such as .a.b or $x.a.b reads its first name from some objects.
func (in *interpreter) noteField(operand parse.Node, from set, names []string) {
	if len(names) == 0 || isRootField(names[0]) || in.speculating > 0 {
		return
	}
	read := in.fieldOf[operand]
	if read == nil {
		t := in.frame.template
		read = &fieldRead{ForeignField: ForeignField{
			Node:         in.node,
			Name:         names[0],
			Offset:       int(operand.Position()),
			InDefinition: t.isDefinition,
			Value:        t.value,
			File:         t.chartFile,
		}}
		if operand.Type() == parse.NodeField && len(names) > 1 { // the parser gives the position of the second name
			read.Offset -= len("." + names[0])
		}
		in.fieldOf[operand] = read
		in.fieldReads = append(in.fieldReads, read)
	}
	if read.from.all(isRootContext) {
		read.from = read.from.with(from)
	}
}

func isRootContext(o *object) bool { return o.hasEntries() && o.isRoot }

func (in *interpreter) foreignFields() (fields []ForeignField) {
	for _, read := range in.fieldReads {
		lacksField := func(o *object) bool {
			isIt := func(f field) bool { return keysMatch(f.key, read.Name) }
			return o.isCollection() && !slices.ContainsFunc(o.fields, isIt)
		}
		if len(read.from) > 0 && read.from.all(isRootContext) && set(in.sources(read.from)).all(lacksField) {
			fields = append(fields, read.ForeignField)
		}
	}
	return fields
}
