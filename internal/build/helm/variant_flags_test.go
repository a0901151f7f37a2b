package helm

import (
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

func TestFlagsGiveEachValueItsType(t *testing.T) {
	type values = map[string]any
	for _, test := range []struct {
		values values
		set    []string
		want   string
	}{
		{values{}, nil, ""},
		{values{"a": values{"on": true}, "mode": "live"}, nil, "--set a.on=true,mode=live"},
		{values{"labels": values{"example.com/team": "sales"}}, nil, `--set 'labels.example\.com/team=sales'`},
		{values{"on": false}, []string{"port=80"}, "--set on=false,port=80"},
		{values{"port": 80.0}, []string{"size=2"}, `--set-json '{"port":80}' --set size=2`},
		{values{"text": "True"}, nil, `--set-json '{"text":"True"}'`},
		{values{"text": "80"}, nil, `--set-json '{"text":"80"}'`},
		{values{"text": "it's"}, nil, `--set-json '{"text":"it'\''s"}'`},
		{values{"list": []any{values{"on": true}}}, nil, `--set-json '{"list":[{"on":true}]}'`},
		{values{"empty": values{}}, nil, `--set-json '{"empty":{}}'`},
		{values{"gone": nil}, nil, `--set-json '{"gone":null}'`},
	} {
		if got := flagsFor(nodeWithNulls(test.values), test.set); got != test.want {
			t.Errorf("%s: got %s, want %s", yamlnode.AppendJSON(nil, nodeWithNulls(test.values)), got, test.want)
		}
	}
}
