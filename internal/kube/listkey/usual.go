package listkey

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// usualKeys identify the items of a list whose schema is not known. The first row that matches is used.
var usualKeys = []struct {
	// list is the field that holds the items, or empty for any.
	list, key string
	// merges is set if patches match items by the key, which is then unlikely to change during a build.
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

// InList returns the key that usually identifies an item of the named list, or "" if the item has no such key.
func InList(list string, item *yaml.Node) string {
	for _, row := range usualKeys {
		if (row.list == list || row.list == "") && yamlnode.TextAt(item, row.key) != "" {
			return row.key
		}
	}
	return ""
}

// ForMerging returns the key by which a patch would match the item in any list, or "" if it has no such key.
func ForMerging(item *yaml.Node) string {
	for _, row := range usualKeys {
		if row.merges && yamlnode.TextAt(item, row.key) != "" {
			return row.key
		}
	}
	return ""
}
