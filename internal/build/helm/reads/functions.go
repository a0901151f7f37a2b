package reads

import "strings"

// function is the model of a template function.
type function struct {
	// kinds has the kind of use of each argument. The last kind also applies to all further arguments.
	kinds []Kind
	// result returns what the function may return, and applies its side effects.
	result resultFunc
}

type resultFunc func(*interpreter, *call) set

// unused is the kind of an argument that is only passed through, or whose use the resultFunc records itself.
const unused Kind = -1

func uses(kinds ...Kind) []Kind { return kinds }

// otherFunction models any function that is not listed. Each such function returns texts, numbers or lists of them.
var otherFunction = function{uses(Passed), textOf(altered)}

var functions = map[string]function{}

// The table is filled in init, since it refers to the interpreter, which refers to the table.
// A row also covers each function's "must" form, such as mustMerge.
func init() {
	for names, f := range map[string]function{
		"include": {uses(AsKey, unused), include},
		"tpl":     {uses(unused), tpl},
		"fail":    {uses(Printed), func(*interpreter, *call) set { return nil }},

		"and or coalesce":              {uses(Tested), anyArgument},
		"not empty all any":            {uses(Tested), textOf(measured)},
		"default":                      {uses(unused), withDefault},
		"ternary":                      {uses(unused, unused, Tested), ternary},
		"required":                     {uses(Printed, Required), argument(1)},
		"eq ne lt le gt ge":            {uses(unused), comparison},
		"deepEqual":                    {uses(unused), comparison},
		"has":                          {uses(unused, AsList), comparison},
		"kindIs typeIs":                {uses(Passed, unused), typeTest},
		"typeIsLike":                   {uses(Passed, unused), typeTest},
		"kindOf typeOf":                {uses(TypeTested), textOf(measured)},
		"len":                          {uses(Counted), textOf(measured)},
		"semverCompare":                {uses(Passed), textOf(measured)},
		"contains hasPrefix hasSuffix": {uses(unused), comparison},
		"regexMatch until":             {uses(Passed), textOf(measured)},
		"int int64 float64 atoi":       {uses(Passed), conversion(measured)},

		"dict":                 {uses(unused), dict},
		"index":                {uses(unused, AsKey), index},
		"get":                  {uses(AsMapping, AsKey), get},
		"dig":                  {uses(unused), dig},
		"hasKey":               {uses(AsMapping, AsKey), hasKey},
		"set":                  {uses(AsMapping, AsKey, unused), setKey},
		"unset":                {uses(AsMapping, AsKey), argument(0)},
		"pick":                 {uses(AsMapping, AsKey), pick},
		"omit":                 {uses(AsMapping, AsKey), omit},
		"pluck":                {uses(AsKey, AsMapping), pluck},
		"merge mergeOverwrite": {uses(AsMapping), merge},
		"deepCopy":             {uses(unused), deepCopy},
		"keys":                 {uses(AsMapping), keys},
		"values":               {uses(AsMapping), values},

		"list tuple":                  {uses(unused), tuple},
		"first":                       {uses(AsList), first},
		"last":                        {uses(AsList), last},
		"append push prepend":         {uses(AsList, unused), appended},
		"concat rest initial reverse": {uses(AsList), concatenated},
		"slice":                       {uses(AsList, Passed), sublist(unused)},
		"compact":                     {uses(AsList), sublist(Tested)},
		"uniq without":                {uses(AsList, Compared), sublist(Compared)},
		"chunk":                       {uses(Passed, AsList), chunks},
		"sortAlpha":                   {uses(AsList), sorted},

		"toYaml toYamlPretty toJson toPrettyJson toRawJson": {uses(unused), encoded},
		"fromYaml fromYamlArray fromJson fromJsonArray":     {uses(unused), decoded},
		"fromToml urlParse lookup":                          {uses(Passed), data},
		"toToml":                                            {uses(Encoded), textOf(joined)},
		"indent nindent":                                    {uses(Passed, unused), indented},
		"trim":                                              {uses(Printed), textOf(joined)},

		"print":                               {uses(Printed), folded(printed)},
		"printf":                              {uses(Printed), folded(formatted)},
		"toString":                            {uses(Printed), folded(conversion(joined))},
		"quote squote cat println toStrings":  {uses(Printed), textOf(joined)},
		"join":                                {uses(Printed, Passed), joinedItems},
		"trunc trimAll trimPrefix trimSuffix": {uses(Passed, Printed), folded(textOf(joined))},
		"replace":                             {uses(Passed), folded(replaced)},
		"lower upper title untitle":           {uses(Passed), folded(textOf(altered))},
		"camelcase kebabcase snakecase":       {uses(Passed), folded(textOf(altered))},
		"splitList":                           {uses(Passed), folded(textOf(altered))},
		"b64enc b32enc":                       {uses(Printed), textOf(hashed)},
		"sha1sum sha256sum sha512sum":         {uses(Passed), textOf(hashed)},
		"adler32sum":                          {uses(Passed), textOf(hashed)},
		"b64dec b32dec decryptAES":            {uses(Passed), textOf(revealed)},
	} {
		for name := range strings.FieldsSeq(names) {
			functions[name] = f
			functions["must"+strings.ToUpper(name[:1])+name[1:]] = f
		}
	}
}

func (in *interpreter) apply(c *call) set {
	f, isListed := functions[c.name]
	if !isListed {
		f = otherFunction
	}
	for i, arg := range c.args {
		in.useFor(c, arg, f.kinds[min(i, len(f.kinds)-1)])
	}
	return f.result(in, c)
}

func (in *interpreter) useFor(c *call, objects set, kind Kind) {
	if kind != unused {
		in.use(objects, Use{Kind: kind, Function: c.name})
	}
}

// useWith records one use for each constant among the literals. If there is none, it records a use without a Literal.
func (in *interpreter) useWith(c *call, objects set, kind Kind, literals set) {
	literals = literals.where(func(o *object) bool { return o.literal != nil })
	if len(literals) == 0 {
		in.useFor(c, objects, kind)
	}
	for _, o := range literals {
		in.use(objects, Use{Kind: kind, Function: c.name, Literal: o.literal})
	}
}

func argument(i int) resultFunc { return func(_ *interpreter, c *call) set { return c.arg(i) } }

func anyArgument(_ *interpreter, c *call) set { return union(c.args) }

func include(in *interpreter, c *call) set { return in.include(c.syntax, c.arg(0), c.arg(1)) }

func ternary(_ *interpreter, c *call) set { return c.arg(0).with(c.arg(1)) }

func withDefault(in *interpreter, c *call) set {
	in.useWith(c, c.arg(1), Tested, c.arg(0))
	return union(c.args)
}

func typeTest(in *interpreter, c *call) set {
	in.useWith(c, c.arg(1), TypeTested, c.arg(0))
	return in.textFor(c, measured).set()
}

// comparison models eq, has and the like, which compare the first argument with each other one, or with its items.
func comparison(in *interpreter, c *call) set {
	others := union(c.from(1))
	literals := others
	for _, o := range others {
		if o.isCollection() && o.isTuple {
			literals = literals.with(in.lookUp(o.set(), AnyKey))
		}
	}
	in.useWith(c, beforeConversion(c.arg(0)), Compared, literals)
	in.useWith(c, beforeConversion(others), Compared, c.arg(0))
	return in.textFor(c, measured).set()
}

// conversion models a function that returns its argument as another type.
func conversion(how derivation) resultFunc {
	return func(in *interpreter, c *call) set {
		o := in.textFor(c, how)
		o.isConversion = true
		return o.set()
	}
}

// beforeConversion adds to a set the values that its objects were converted from, as by int or toString.
func beforeConversion(objects set) set {
	for _, o := range objects {
		if o.isConversion {
			objects = objects.with(o.parts.where((*object).isRef))
		}
	}
	return objects
}
