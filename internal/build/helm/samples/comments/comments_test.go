package comments

import (
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// examplesOf spells each example as path=JSON. The templates name only the keys that end in Named.
func examplesOf(text string) (spelled []string) {
	source := yamltext.NewText("values.yaml", []byte(text))
	var trees []*yamltext.Tree
	for _, document := range source.Documents() {
		trees = append(trees, document.Parse())
	}
	isNamed := func(path []string) bool { return strings.HasSuffix(path[len(path)-1], "Named") }
	for _, e := range Examples(source.Text, trees, isNamed) {
		spelled = append(spelled, strings.Join(e.Path, ".")+"="+string(yamlnode.AppendJSON(nil, e.Value)))
	}
	return spelled
}

var cases = []struct{ name, text, want string }{
	{"indented below", `
labels: {}
  # team: sales
port: 80`, `labels={"team":"sales"}`},
	{"flush below", `
labels: {}
# team: sales

port: 80`, `labels={"team":"sales"}`},
	{"below brackets on their own line", `
env:
  []
  #- name: A
  #  value: b`, `env=[{"name":"A","value":"b"}]`},
	{"below a null", `
hosts:
  # - a.example.com
port: 80`, `hosts=["a.example.com"]`},
	{"items below a mapping", `
env: {}
# - name: A`, `env=[{"name":"A"}]`},
	{"with its key again", `
web:
  args: []
  # args:
  # - --fast`, `web.args=["--fast"]`},
	{"with the way to its key", `
web:
  args: []
  # web:
  #   args: [--fast]`, `web={"args":["--fast"]}`},
	{"above, for helm-docs", `
labels: {}
# -- Hosts to serve. See: the manual
# @default -- none
# - a.example.com
hosts: []`, `hosts=["a.example.com"]`},
	{"above, after @param", `
labels: {}
## @param env Variables to add
## ref: https://example.com/env
## e.g:
## env:
##   - name: A
## Each needs a name
##
env: []`, `env=[{"name":"A"}]`},
	{"above, announced", `
port: 80

# Labels, for example:
# team: sales
labels: {}`, `labels={"team":"sales"}`},
	{"inside braces", `
labels: {
  # team: sales,
  # tier: web
}`, `labels={"team":"sales","tier":"web"}`},
	{"inside brackets", `
args: [
  # "--fast",
  # --safe
]`, `args=["--fast","--safe"]`},
	{"items inside brackets", `
env: [
  # - name: A
]`, `env=[{"name":"A"}]`},
	{"prose inside brackets", `
args: [
  # add some here
]`, ``},
	{"keys that are commented out", `
web:
  port: 80
  # -- How often
  # interval: 5s
  ## How long
  # timeout: 2s
# debug: true`, `web.interval="5s" web.timeout="2s" debug=true`},
	{"a key that a template names is no entry of its neighbour", `
labels: {}
# portNamed: 80`, `portNamed=80`},
	{"the # in the first column", `
web:
  port: 80
  # How often
#  interval: 5s
  # -- How long
#  timeout: 2s
  debug: true`, `web.interval="5s" web.timeout="2s"`},
	{"a last line that a formatter has moved", `
tolerations: []
  # - key: a
#   effect: NoSchedule

port: 80`, `tolerations=[{"key":"a","effect":"NoSchedule"}]`},
	{"remarks within an item", `
targets: []
  # The name to show
  # - name: a
  # The address to scrape
  #   url: b
  ## Seldom needed
  #   ref: https://example.com
  #   Another remark
  #   port: 80`, `targets=[{"name":"a","url":"b","port":80}]`},
	{"keys with prose between them", `
secret: {}
  # Its name
  # name: a
  # The key within it
  # key: b`, `secret={"name":"a","key":"b"}`},
	{"a part that an empty line cuts off", `
volumes: {}
  # data:
  #   size: 1Gi

  #   mounts: [a]`, `volumes={"data":{"size":"1Gi"}}`},
	{"alternatives", `
budget: {}
  # minAvailable: 1
  # or
  # maxUnavailable: 1
  # maxUnavailable: 2`, `budget={"minAvailable":1} budget={"maxUnavailable":1} budget={"maxUnavailable":2}`},
	{"text of several lines", `
files: {}
  # run.sh: |
  #   Say hello to all
  #   exit: now
  # note.txt: one
  #   two`, `files={"run.sh":"Say hello to all\nexit: now\n","note.txt":"one two"}`},
	{"brackets over several lines", `
# ports: [
#   80,
#   443
# ]
# args:
#   [
#     "--fast",
#   ]`, `ports=[80,443] args=["--fast"]`},
	{"an empty value that the example goes on to fill", `
# hosts: []
#   - a`, `hosts=["a"]`},
	{"commented out twice", `
# web:
#   port: 80
#   # debug: true`, `web={"port":80} web.debug=true`},
	{"a key of an item", `
hosts:
  - name: a
    # port: 80
  # - name: b`, `hosts.*.port=80 hosts=[{"name":"b"}]`},
	{
		"tabs",
		"labels: {}\n#\tteam: sales\nweb: {}\n  #\tlimits:\n  #\t\tcpu: 1",
		`labels={"team":"sales"} web={"limits":{"cpu":1}}`,
	},
	{"a later document", "# Licence\n---\nport: 80\nlabels: {}\n  # team: sales", `labels={"team":"sales"}`},
	{"prose", `
# Note: this is needed
# TODO: more
# ref: https://example.com
# mode: one of the two below
# - fast: skips all checks
# - runs each check
labels: {}`, ``},
	{"a schema", `
labels: {}
# @schema
# type: array
# items:
#   type: string
# @schema
hosts: []`, ``},
	{"a text that has comments", `
script: |
  # debug: true
  run`, ``},
	{"no YAML", `
limits: {}
  # cpu: 1
  #  memory: 2`, ``},
}

func TestExamples(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for _, text := range []string{c.text, c.text + "\n", strings.ReplaceAll(c.text, "\n", "\r\n")} {
				if got := strings.Join(examplesOf(text), " "); got != c.want {
					t.Fatalf("%q:\ngot  %s\nwant %s", text, got, c.want)
				}
			}
		})
	}
}

// FuzzExamples wants the same examples whatever ends the lines.
func FuzzExamples(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(strings.ToValidUTF8(text, ""), "\r", "")
		got, want := examplesOf(strings.ReplaceAll(text, "\n", "\r\n")), examplesOf(text)
		if !slices.Equal(got, want) {
			t.Errorf("got %q with CRLF, and %q without", got, want)
		}
	})
}
