package listkey

import (
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestUsualKeys(t *testing.T) {
	for _, c := range []struct{ list, item, inList, forMerging string }{
		{"containers", "{name: app, image: app}", "name", "name"},
		{"volumeMounts", "{name: data, mountPath: /data}", "mountPath", "mountPath"},
		{"ports", "{name: http, port: 80}", "port", "port"},
		{"ports", "{name: http}", "name", "name"},
		{"listeners", "{name: http, port: 80}", "name", "port"},
		{"rules", "{host: example.com}", "host", ""},
		{"hostAliases", "{ip: 10.0.0.1}", "ip", "ip"},
		{"tolerations", "{operator: Exists}", "", ""},
		{"args", "name", "", ""},
	} {
		var document yaml.Node
		if err := yaml.Unmarshal([]byte(c.item), &document); err != nil {
			t.Fatal(err)
		}
		item := document.Content[0]
		if got := InList(c.list, item); got != c.inList {
			t.Errorf("in %s, %s goes by %q, want %q", c.list, c.item, got, c.inList)
		}
		if got := ForMerging(item); got != c.forMerging {
			t.Errorf("%s merges by %q, want %q", c.item, got, c.forMerging)
		}
	}
}
