package crossref

import (
	"cmp"
	"slices"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

// handlers are the paths from a container to the probes and hooks that may name a port.
var handlers = [][]string{
	{"startupProbe"}, {"readinessProbe"}, {"livenessProbe"}, {"lifecycle", "postStart"}, {"lifecycle", "preStop"},
}

// checkProbePorts checks that a port which a probe or a lifecycle hook names is one of its container's.
func checkProbePorts(s *check.Subject) {
	if !s.Type.BuiltIn() || s.Unfinished {
		return
	}
	for _, template := range s.Templates() {
		for _, container := range template.Containers() {
			for _, keys := range handlers {
				handler := yamlnode.Get(container.Node, keys...)
				port := cmp.Or(yamlnode.Get(handler, "httpGet", "port"), yamlnode.Get(handler, "tcpSocket", "port"))
				if port == nil || !isPortName(port) || s.HasErrorAt(port) {
					continue
				}
				if names := portNames(container); !slices.Contains(names, port.Value) {
					f := s.Finding(missingPort, port, "container %q has no port named %q", container.Name(), port.Value)
					s.Add(f.WithHelp(suggestAmong(port.Value, names)))
				}
			}
		}
	}
}
