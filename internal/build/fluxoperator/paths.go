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
	// unknownPart matches an action or a variable.
	unknownPart = lazy.Regexp(`<<.*?>>|\$\{.*?\}`)
)

// recordUnknownPaths records which folders a template's Kustomizations may deploy, if some objects were not generated.
func (s *set) recordUnknownPaths(stream fill.Stream) {
	if s.extra.Missing == unit.Nothing || !strings.Contains(stream.Text, deployer.FluxKustomization.Group) {
		return
	}
	for _, pattern := range pathPatterns(stream.Text) {
		s.extra.MayRead = append(s.extra.MayRead, s.cluster.Repository.Pattern(pattern))
	}
}

// pathPatterns returns a pattern for each path field of a template, with a * for each action or variable.
func pathPatterns(template string) (patterns []string) {
	for _, match := range pathField().FindAllStringSubmatch(template, -1) {
		path, _, _ := strings.Cut(unknownPart().ReplaceAllString(match[1], "*"), " #")
		patterns = append(patterns, filepath.Clean("/"+strings.Trim(path, ` "'`)))
	}
	return patterns
}
