package kustomize

import (
	"sigs.k8s.io/kustomize/api/hasher"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
)

// plugin is a transformer or a validator: a function, or the text of a built-in one's configuration.
type plugin struct {
	list     pluginList
	function *function
	text     string
}

// resourceFactory reads objects as kustomize does.
var resourceFactory = resource.NewFactory(&hasher.Hasher{})

// listedPlugins returns the transformers and validators in the order in which they run.
// It fails where kustomize refuses the lists.
func (l *layer) listedPlugins() (listed []plugin, _ error) {
	for _, list := range []pluginList{transformers, validators} {
		configs := resmap.New()
		for _, entry := range l.pluginEntries(list) {
			more, err := resmap.NewFactory(resourceFactory).NewResMapFromBytes(l.pluginTexts[entry])
			if err == nil {
				err = configs.AppendAll(more)
			}
			if err != nil {
				return nil, err
			}
		}
		for _, config := range configs.Resources() {
			text, err := config.RNode.String()
			if err != nil {
				return nil, err
			}
			listed = append(listed, plugin{list: list, function: l.functionOf(list, config), text: text})
		}
	}
	return listed, nil
}

// functionOf returns the function that a configuration in a list is for, or nil if it is for a built-in plugin.
func (l *layer) functionOf(list pluginList, config *resource.Resource) *function {
	for _, f := range l.functions {
		isSameKind := f.list == list && f.Kind == config.GetKind()
		if isSameKind && f.Name() == config.GetName() && f.Namespace() == config.GetNamespace() {
			return f
		}
	}
	return nil
}
