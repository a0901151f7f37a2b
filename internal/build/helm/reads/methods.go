package reads

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
)

// method is the model of a method of one of Helm's types, such as .Files.Get.
type method struct {
	// isOf reports whether an object has the method. For any other object, the method's name is an ordinary key.
	isOf   func(*object) bool
	result func(in *interpreter, receiver set, c *call) set
}

var methods = map[string]method{
	"Get":       {isFiles, fileText},
	"GetBytes":  {isFiles, fileText},
	"Lines":     {isFiles, fileLines},
	"Glob":      {isFiles, matchingFiles},
	"AsConfig":  {isFiles, allFileTexts},
	"AsSecrets": {isFiles, allFileTexts},
	"AsMap":     {isHelmValues, func(_ *interpreter, receiver set, _ *call) set { return receiver }},
	"YAML":      {isHelmValues, anyPart},
	"Table":     {isHelmValues, anyPart},
	"PathValue": {isHelmValues, anyPart},
}

func isFiles(o *object) bool { return o.hasEntries() && o.isFiles }

// isHelmValues reports whether an object has Helm's type Values: the root context, or all the values of a chart.
func isHelmValues(o *object) bool { return isRootContext(o) || o.refNode != nil && o.isChart }

// applyMethod interprets a call of a method. m is the zero method for a name that is not listed.
func (in *interpreter) applyMethod(m method, objects set, c *call) (found set) {
	in.use(union(c.args), Use{Kind: AsKey, Function: c.name})
	if m.isOf != nil {
		if receivers := setOf(slices.Clone(in.sources(objects))).where(m.isOf); len(receivers) > 0 {
			found = m.result(in, receivers, c)
		}
		objects = objects.where(func(o *object) bool { return !m.isOf(o) })
	}
	switch {
	case len(objects) == 0:
		return found
	case len(c.args) > 0: // such as .Capabilities.APIVersions.Has
		return found.with(in.unknown)
	}
	return found.with(in.lookUp(objects, c.name))
}

// anyPart models a method that may return any part of its receiver.
func anyPart(in *interpreter, receiver set, c *call) (found set) {
	in.use(receiver, Use{Kind: Passed, Function: c.name})
	for _, o := range in.within(receiver) {
		if o.isRef() {
			o = in.allBelow(o)
		}
		found = found.with(o.set())
	}
	return found
}

func (in *interpreter) newFiles(c *charts.Chart) *object {
	files := in.newObject(collection)
	files.isFiles = true
	for _, f := range c.Helm.Files {
		content := in.newObject(constant)
		content.file = c.Files[f.Name]
		files.fields = append(files.fields, field{f.Name, content.set()})
	}
	return files
}

func fileText(in *interpreter, files set, c *call) set {
	found := in.index(files, c.arg(0))
	if len(found) == 0 || !c.arg(0).all((*object).isConstant) {
		return in.textAt(c.syntax, chosen, found).set()
	}
	return found
}

func fileLines(in *interpreter, files set, c *call) set {
	return in.textAt(c.syntax, altered, in.index(files, c.arg(0))).set()
}

func allFileTexts(in *interpreter, files set, c *call) set {
	return in.textAt(c.syntax, joined, in.lookUp(files, AnyKey)).set()
}

// matchingFiles models Glob. It compares only the literal start and end of the pattern.
func matchingFiles(in *interpreter, files set, c *call) set {
	matching := in.objectAt(c.syntax, collection)
	matching.isFiles = true
	for _, glob := range namesOf(c.arg(0)) {
		p := patternOf(globSyntax(), glob)
		for _, o := range files {
			for _, f := range o.fields {
				if p.matches(f.key) {
					in.put(matching, f.key, f.objects)
				}
			}
		}
	}
	return matching.set()
}

var globSyntax = lazy.Regexp(`[*?[\]{}\\]`)
