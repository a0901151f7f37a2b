package fluxoperator

import (
	"path/filepath"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
)

var (
	pathField = lazy.Regexp(`(?m)^ *path: +(.+)$`)
	openPart  = lazy.Regexp(`<<.*?>>|\$\{.*?\}`)
)

// noteUnknownPaths records which folders a template's Kustomizations may deploy, if they have not all been made.
func (s *set) noteUnknownPaths(stream fill.Stream) {
	top := s.cluster.Repository.Top()
	if s.noted.Missing == unit.Nothing || top == "" || !strings.Contains(stream.Text, deployer.FluxKustomization.Group) {
		return
	}
	for _, match := range pathField().FindAllStringSubmatch(stream.Text, -1) {
		pattern := strings.Trim(openPart().ReplaceAllString(match[1], "*"), ` "'`)
		s.noted.MayRead = append(s.noted.MayRead, filepath.Join(top, filepath.Clean("/"+pattern)))
	}
}
