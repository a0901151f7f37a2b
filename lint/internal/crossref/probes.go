package crossref

import (
	"cmp"
	"slices"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

var handlers = [][]string{
	{"startupProbe"}, {"readinessProbe"}, {"livenessProbe"}, {"lifecycle", "postStart"}, {"lifecycle", "preStop"},
}

func checkProbePorts(s *check.Subject) {
	if !s.Type.BuiltIn() || s.Unfinished {
		return
	}
	for _, template := range s.Templates() {
		for _, container := range template.Containers() {
			for _, keys := range handlers {
				handler := yamlnode.Get(container.Node, keys...)
				port := cmp.Or(yamlnode.Get(handler, "httpGet", "port"), yamlnode.Get(handler, "tcpSocket", "port"))
				if port != nil && isPortName(port) && !slices.Contains(portNames(container), port.Value) && !s.HasErrorAt(port) {
					f := s.Finding(missingPort, port, "container %q has no port named %q", container.Name(), port.Value)
					s.Add(f.WithHelp(offer(port.Value, portNames(container))))
				}
			}
		}
	}
}
