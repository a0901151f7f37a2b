package listkey

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// usualKeys identify items where no schema is at hand. The first row that fits wins.
var usualKeys = []struct {
	// list is the field that holds the items, or empty for any.
	list, key string
	// merges says that patches match items by the key, so it is unlikely to change in a build.
	merges bool
}{
	{list: "volumeDevices", key: "devicePath"},
	{list: "ownerReferences", key: "uid"},
	{list: "tolerations", key: "key"},
	{list: "matchExpressions", key: "key"},
	{list: "items", key: "key"},
	{list: "rules", key: "host"},
	{list: "rules", key: "alert"},
	{list: "rules", key: "record"},
	{list: "paths", key: "path"},
	{list: "volumeMounts", key: "mountPath", merges: true},
	{list: "ports", key: "containerPort", merges: true},
	{list: "ports", key: "port", merges: true},
	{key: "name", merges: true},
	{list: "topologySpreadConstraints", key: "topologyKey", merges: true},
	{list: "hostAliases", key: "ip", merges: true},
}

// InList is the key that people know an item of the named list by. It is empty if the item has none.
func InList(list string, item *yaml.Node) string {
	for _, row := range usualKeys {
		if (row.list == list || row.list == "") && yamlnode.TextAt(item, row.key) != "" {
			return row.key
		}
	}
	return ""
}

// ForMerging is the key that a patch would match an item of any list by. It is empty if the item has none.
func ForMerging(item *yaml.Node) string {
	for _, row := range usualKeys {
		if row.merges && yamlnode.TextAt(item, row.key) != "" {
			return row.key
		}
	}
	return ""
}
