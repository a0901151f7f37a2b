package samples

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// withVolumes adds the volumes that a sample's mounts need. It reports false if the chart has no value for them.
func (s *Set) withVolumes(path []string, sample Sample) (Sample, bool) {
	names := slices.DeleteFunc(s.mountsIn(path, sample.Value), func(name string) bool { return s.itemNames()[name] })
	if len(names) == 0 {
		return sample, true
	}
	where := s.volumesFor(path)
	if where == nil {
		return sample, false
	}
	volumes := yamlnode.NewList(slices.Clone(yamlnode.Items(s.usableDefault(where)))...)
	for _, name := range names {
		hasName := func(volume *yaml.Node) bool { return yamlnode.TextAt(volume, "name") == name }
		if !slices.ContainsFunc(volumes.Content, hasName) {
			volume := yamlnode.MappingOf("name", yamlnode.NewString(name))
			volumes.Content = append(volumes.Content, yamlnode.Put(volume, "emptyDir", yamlnode.NewMapping()))
		}
	}
	sample.With = []Setting{{Path: where, Value: volumes}}
	return sample, s.fitsTemplates(where, volumes) && s.passesSchemas(where, volumes)
}

// mountsIn lists the names of the volumes that a value mounts but does not declare.
func (s *Set) mountsIn(path []string, value *yaml.Node) (names []string) {
	brought := map[string]bool{}
	collect := func(key string, n *yaml.Node) bool {
		for _, item := range yamlnode.Items(n) {
			switch name := yamlnode.TextAt(item, "name"); {
			case name != "" && endsIn(key, "VolumeMounts"):
				names = append(names, name)
			case endsIn(key, "Volumes"):
				brought[name] = true
			}
		}
		return true
	}
	key := path[len(path)-1]
	isVolume := func(d destination) bool { return slices.Contains(d.keys, "volumes") }
	switch {
	case slices.ContainsFunc(s.usageAt(below(path, Item, "name")).destinations, isVolume):
		return nil // the templates make both a volume and a mount from each item
	case slices.Contains(s.usageAt(path).fields(), "volumeMounts"):
		key = "volumeMounts"
	}
	yamlnode.Walk(yamlnode.MappingOf(key, value), collect)
	return slices.DeleteFunc(names, func(name string) bool { return brought[name] })
}

func endsIn(key, end string) bool { return strings.HasSuffix(key, end) || strings.EqualFold(key, end) }

var namedItem = lazy.Regexp(`- name: "?([\w-]+)`)

// readItemNames lists the names that templates give to items.
// A mount with one of them is taken to mean the chart's own volume.
func (s *Set) readItemNames() map[string]bool {
	names := map[string]bool{}
	for _, chart := range s.Charts {
		for _, file := range chart.Templates {
			for _, match := range namedItem().FindAllStringSubmatch(file.Text, -1) {
				names[match[1]] = true
			}
		}
	}
	return names
}

// volumesFor finds the list of volumes that is nearest to a path, or nil.
func (s *Set) volumesFor(path []string) []string {
	keys := []string{"extraVolumes", "volumes", "additionalVolumes"}
	if start, isMounts := strings.CutSuffix(path[len(path)-1], "Mounts"); isMounts && endsIn(start, "Volume") {
		keys = slices.Insert(keys, 0, start+"s")
	}
	for size := len(path) - 1; size >= 0; size-- {
		for _, key := range keys {
			if where := below(path[:size], key); !slices.Contains(where, Item) && s.formAt(where) == list {
				return where
			}
		}
	}
	return nil
}
