package reads

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// grammar has the forms of each symbol. A symbol in angle brackets expands to one of its forms.
// The first form of each has no symbol that leads back to it, and is taken once the text is deep.
var grammar = map[string][]string{
	"key":  {"a", "b", "c"},
	"leaf": {"s", "t"},
	"var":  {"$m", "$n", "$o"},
	"name": {
		`"<key>"`, `"<key>"`, `"<key>"`, `(toString (<map>).k)`, `(print "<key>" "")`,
		`(lower "A")`, `(include "choose" <map>)`, "$k",
	},
	"map": {
		"<var>", "<var>", "<var>", "<var>", ".", "<path>", "<path>", "<path>", "<path>",
		"(default (dict) (<map>).<key>)", "(default (dict) (<map>).<key>)", "(or (index <map> <name>) (dict))",
		`(get <map> <name> | default (dict))`, `(dig <name> "<key>" <map> <map>)`,
		"(coalesce <map> <map> (dict 1 2))", "(ternary <map> <map> <bool>)",
		"(dict)", "(dict <name> <map>)", "(dict <map> <map>)", `(dict "<key>" <map> "<leaf>" <text>)`,
		"(merge <map> <copy>)", "(mergeOverwrite (dict) <map> <copy>)", "(mustMergeOverwrite <copy> <map>)",
		"(merge (dict) <map>)",
		"(deepCopy <map>)", "(omit <map> <name>)", `(pick <map> <name> "<leaf>")`, "(set <map> <name> <map>)",
		"(toYaml <map> | fromYaml)", `(include "encode" <map> | fromJson)`, `(include "wrap" <map> | fromYaml)`,
		"(tpl (toYaml <map>) $top | fromYaml)", "(first <list> | default (dict))", "(last <list> | default (dict))",
		"(index (list <map> <map>) 1)",
	},
	// A merge of two mappings that overlap may never end.
	"copy": {"(deepCopy <map>)"},
	"path": {
		"(or $top.Values.<key> (dict))", "(or ($top.Values.<key>).<key> (dict))", "(or $top.Values.global (dict))",
		"<other>",
	},
	"list": {
		"(list <var>)", "(default (list) (<map>).l)", "(default (list) (<map>).l)", "(list <map> <map>)",
		"(append <list> <map>)", "(concat <list> <list>)", "(pluck <name> <map> <map>)", "(compact <list>)",
		"(reverse <list>)", "(uniq <list>)", `(values (pick <map> "a" "b"))`,
	},
	"bool": {
		"(empty <var>.on)", "(empty (<map>).on)", "(not <map>)", "(hasKey <map> <name>)", `(eq <text> "s")`,
		"(and <bool> <bool>)", `(kindIs "map" (<map>).<key>)`, "(gt (len <map>) 4)",
	},
	"text": {
		"(toString <var>.<leaf>)", "(toString (<map>).<leaf>)", "(toString (<map>).<leaf>)", "(toString (<map>).x)",
		`(printf "%s-%s" <text> <text>)`, "(toJson <map>)", `(keys <map> | sortAlpha | join ",")`, "(tpl <text> $top)",
		"(tpl (toString (<map>).x) $top)", `(tpl "{{ .<leaf> }}" <map>)`, `(tpl ($top.Files.Get "text.txt") $top)`,
		`(replace ".a" ".b" <text>)`, "(b64enc <text> | b64dec)", `(include "descend" <map>)`, "<include>",
	},
	"block": {"{{ <text> }}", "<action><action>", "<action><action><action>"},
	"action": {
		"{{ <text> }}", "{{ <text> }}", "{{ <var> = <map> }}", "{{ <var> = <map> }}", "{{ <var> := <map> }}",
		"{{ $k = <name> }}", "{{ if <bool> }}<block>{{ else }}<block>{{ end }}", "{{ with <map> }}<block>{{ end }}",
		"{{ range <list> }}<block>{{ if <bool> }}{{ break }}{{ end }}<block>{{ end }}",
		`{{ range $k, $o := <map> }}{{ if kindIs "map" . }}<block>{{ end }}{{ end }}`,
		`{{ range $k := list "a" "b" }}{{ with $m }}<block>{{ end }}{{ end }}`,
		"{{ $_ := set <map> <name> <map> }}", `{{ $_ := set <map> "<leaf>" <text> }}`, "{{ $_ := unset <map> <name> }}",
		"{{ $_ := mergeOverwrite <map> <copy> }}", "{{ $_ := merge <map> <copy> }}",
		"{{ $_ := mergeOverwrite (dict) <var> <copy> }}", "{{ <var> = <copy> }}", "<change>",
	},
	"change": {
		`{{ $_ := set $top.Values "<key>" <map> }}`, `{{ $_ := set $top "extra" <map> }}`,
		`{{ $_ := set $top "Values" (mergeOverwrite (deepCopy <map>) $top.Values) }}`,
		"{{ $_ := merge $top.Values <copy> }}",
	},
}

// helpers are the templates that the grammar counts on.
const helpers = `
{{ define "encode" }}{{ if .on }}{{ toJson . }}{{ else }}{{ dict "a" . | toJson }}{{ end }}{{ end }}
{{ define "choose" }}{{ if .on }}a{{ else }}b{{ end }}{{ end }}
{{ define "wrap" }}
s: {{ quote .x }}
a: {{ .b | default (dict) | toJson }}
{{ end }}
{{ define "descend" }}{{ .s }}{{ with .a }}{{ include "descend" . }}{{ end }}{{ end }}`

type generator struct {
	*rand.Rand
	// own has the symbols whose forms depend on the file.
	own   map[string][]string
	count int
}

func newGenerator(seed uint64) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(seed, 0)), own: map[string][]string{
		"include": {`"none"`},
		"other":   {"(or $top.extra (dict))"},
	}}
}

var symbol = regexp.MustCompile(`<\w+>`)

func (g *generator) expand(form string, depth int) string {
	return symbol.ReplaceAllStringFunc(form, func(match string) string {
		name := strings.Trim(match, "<>")
		forms := slices.Concat(grammar[name], g.own[name])
		if len(forms) > 3 && g.IntN(6) < depth-1 {
			forms = forms[:1]
		}
		return g.expand(forms[g.IntN(len(forms))], depth+1)
	})
}

const prelude = `{{ $k := "a" }}{{ $m := <path> }}{{ $n := <path> }}{{ $o := <path> }}`

func (g *generator) file() string {
	return g.expand(`{{ $top := . }}`+prelude+`{{ with or $m (dict 1 2) }}<action><action><action><block>{{ end }}`, 0)
}

func (g *generator) definition(name string) string {
	const body = `{{ $top := .top }}` + prelude + `{{ $m = .of }}{{ with $m }}<block>{{ end }}`
	return fmt.Sprintf("{{ define %q }}%s{{ end }}", name, g.expand(body, 1))
}

// chart has a library, and a subchart with an alias, a condition and an import.
func (g *generator) chart() folder {
	f := folder{
		"Chart.yaml": metadata("till", `dependencies:
- {name: lib, version: 1.0.0}
- {name: mail, version: 1.0.0, alias: post, condition: post.on, import-values: [{child: a, parent: c}]}`),
		"charts/lib/Chart.yaml":        metadata("lib", "type: library"),
		"charts/lib/templates/_a.tpl":  helpers + g.definition("lib.a") + g.definition("lib.b"),
		"charts/mail/Chart.yaml":       metadata("mail", ""),
		"charts/mail/templates/_a.tpl": g.definition("lib.b"),
		"text.txt":                     g.action(),
	}
	g.own["include"] = []string{
		`(include "lib.a" (dict "top" $top "of" <map>))`,
		`(include (print "lib." (ternary "a" "b" <bool>)) (dict "top" $top "of" <map>))`,
	}
	f["charts/mail/templates/a.yaml"] = g.file()
	g.own["other"] = append(g.own["other"],
		"(or (($top.Subcharts.post).Values).<key> (dict))", "(or ($top.Values.post).<key> (dict))")
	f["templates/a.yaml"] = g.file()
	return f
}

// action returns a text for tpl.
func (g *generator) action() string { return g.expand("{{ ((.Values.<key>).<key>).<leaf> }}", 0) }

// values has most of the grammar's keys at each level, and no two leaves alike.
func (g *generator) values(depth int) map[string]any {
	g.count++
	values := map[string]any{
		"s":  fmt.Sprint("s", g.count),
		"t":  fmt.Sprint("t", g.count),
		"k":  g.expand("<key>", 0),
		"on": g.IntN(3) > 0,
		"x":  fmt.Sprint("x", g.count),
	}
	if g.IntN(8) == 0 {
		values["x"] = g.action()
	}
	if depth > 0 {
		values["l"] = []any{g.values(0), g.values(0)}
		for _, key := range grammar["key"] {
			values[key] = g.values(depth - 1)
		}
	}
	for _, key := range strings.Fields("a b c s t x l") {
		if g.IntN(5) == 0 {
			delete(values, key)
		}
	}
	return values
}
