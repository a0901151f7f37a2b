package reads

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// piece is an object that is a part of the text that tpl is given.
type piece struct {
	*object
	// isPart says that there may be more text around it. isAltered and isChosen follow the derivation of that text.
	isPart, isAltered, isChosen bool
}

// executeTexts interprets each piece of tpl's text on its own.
// Where that could miss an action, such as one that spans two pieces, the dot is read whole.
func (in *interpreter) executeTexts(c *call) (output set) {
	dot := c.arg(1)
	hasOtherBuiltIns := slices.ContainsFunc(in.sources(dot), mayHaveOtherBuiltIns)
	in.readEncodings(c.arg(0))
	for _, p := range in.piecesOf(c.arg(0)) {
		if p.isRef() {
			in.record(p.object, Use{Kind: Templated, Node: in.node, Via: in.via, Function: c.name})
			p.exact().dots = p.exact().dots.with(dot)
		}
		if at := cmp.Or(p.item, p.object); at.isValue() {
			at.value.isKeyTemplated = at.value.isKeyTemplated || p.item != nil
			at.value.hasUnusualTpl = at.value.hasUnusualTpl || p.isAltered || hasOtherBuiltIns
		}
		isUnknown := p.isText() && p.derivation == revealed
		for _, t := range in.templatesIn(p.object) {
			switch {
			case t.file.Parse() != nil: // alone it only fails, but it may be valid with the text around it
				isUnknown = isUnknown || p.isPart || p.isRef() && len(t.value) > len(p.path)
			case p.isAltered, p.isPart && strings.HasSuffix(t.file.Text, "{"):
				isUnknown = true
			default:
				output = output.with(in.executeText(c, t, p.isChosen))
			}
		}
		if isUnknown {
			output = output.with(in.executeUnknown(dot))
		}
	}
	in.readEncodings(output)
	return output
}

// mayHaveOtherBuiltIns reports whether a dot's .Release or .Chart may be something other than Helm's, such as a value.
func mayHaveOtherBuiltIns(o *object) bool {
	isHelms := func(o *object) bool { return o.isRef() && o.value == nil && o.root.changed == nil }
	return o.isRef() || o.hasEntries() && slices.ContainsFunc(o.fields, func(f field) bool {
		return (keysMatch(f.key, "Release") || f.key == "Chart") && !f.objects.all(isHelms)
	})
}

func tpl(in *interpreter, c *call) set {
	output := in.executeTexts(c)
	// The result also has the plain text of the argument. An encoding still shows which keys there are.
	o := in.textFrom(c, joined, output)
	in.grow(o, &o.parts, in.ordersIn(c.arg(0)))
	return c.arg(0).where((*object).isEncoding).with(o.set())
}

func (in *interpreter) executeText(c *call, t *template, isGuess bool) set {
	if isGuess {
		in.speculating++
		defer func() { in.speculating-- }()
	}
	return in.execute(c.syntax, t, c.arg(1))
}

// piecesOf lists all that a text may be made of.
func (in *interpreter) piecesOf(objects set) (pieces []piece) {
	isListed := map[piece]bool{}
	add := func(objects set, p piece) {
		for _, p.object = range objects {
			in.steps += objectSteps / 2
			if !isListed[p] {
				isListed[p] = true
				pieces = append(pieces, p)
			}
		}
	}
	add(objects, piece{})
	for i := 0; i < len(pieces) && in.step(); i++ {
		p := pieces[i]
		o := p.object
		if p.isRef() {
			o = p.root
		}
		if o.item != nil && o.item.value == nil {
			o = o.item.root
		}
		in.observe(o)
		inner := piece{
			isPart:    p.isPart || o.derivation != chosen,
			isAltered: p.isAltered || o.derivation == altered,
			isChosen:  p.isChosen || o.derivation == chosen,
		}
		if o.derivation != hashed && o.derivation != measured {
			add(o.parts, inner)
		}
		in.addContents(p.object, func(contents set) { add(contents, inner) })
	}
	return pieces
}

type textKey struct {
	value, text string
	file        *charts.File
}

// templatesIn lists the templates in an object: the text of a constant, or the texts at and below a value.
func (in *interpreter) templatesIn(o *object) (found []*template) {
	literal := o.string()
	if o.file != nil {
		literal = string(o.file.Source.Text)
	}
	if mayHaveAction(literal) {
		return []*template{in.parse(Text{Text: literal}, o.file)}
	}
	at := cmp.Or(o.item, o)
	if !at.isValue() {
		return nil
	}
	if !in.hasTexts {
		in.hasTexts = true
		in.texts = appendDefaultTexts(slices.Clip(in.given), nil, in.root)
	}
	in.steps += len(in.texts)
	for _, t := range in.texts {
		isKey := t.Text == t.Path[len(t.Path)-1] && (len(t.Path) == len(at.path) || at.wildcardOf != nil)
		if mayStartWith(t.Path, at.path) && (o.item == nil || isKey) {
			found = append(found, in.parse(t, nil))
		}
	}
	return found
}

func appendDefaultTexts(texts []Text, path []string, c *Chart) []Text {
	if c.Chart != nil {
		texts = appendTexts(texts, path, c.Helm.Values)
	}
	for _, dependency := range c.Dependencies {
		texts = appendDefaultTexts(texts, append(slices.Clip(path), dependency.Name), dependency)
	}
	return texts
}

func (in *interpreter) parse(source Text, file *charts.File) *template {
	key := textKey{strings.Join(source.Path, "\x00"), source.Text, file}
	in.steps += len(source.Text) / 64
	if in.parsed[key] == nil {
		t := &template{file: templates.NewFile("", source.Text), value: source.Path, chartFile: file}
		if t.file.Parse() == nil {
			t.body = t.file.Body()
			in.addDefinitions(t, false)
		}
		in.parsed[key] = t
	}
	return in.parsed[key]
}
