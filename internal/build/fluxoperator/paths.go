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
	if s.noted.Missing == unit.Nothing || !strings.Contains(stream.Text, deployer.FluxKustomization.Group) {
		return
	}
	for _, pattern := range pathPatterns(stream.Text) {
		s.noted.MayRead = append(s.noted.MayRead, s.cluster.Repository.Pattern(pattern))
	}
}

// pathPatterns gives patterns of all that the paths in a template may come to.
func pathPatterns(template string) (patterns []string) {
	for _, match := range pathField().FindAllStringSubmatch(template, -1) {
		path, _, _ := strings.Cut(openPart().ReplaceAllString(match[1], "*"), " #")
		patterns = append(patterns, filepath.Clean("/"+strings.Trim(path, ` "'`)))
	}
	return patterns
}
