package argocd

import (
	"path/filepath"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// plugin reports the source as unchecked. The folder's files are only the plugin's input,
// so they are not judged alone either, unless the Application itself lies among them.
func (s *source) plugin() error {
	paths, err := s.cluster.Input.Tree(s.folder)
	if err != nil {
		return err
	}
	if files.Holds(s.files().RealPath(s.folder), s.files().RealPath(s.PlaceOf(s.Get("spec")).File)) {
		paths, s.noted.Reads = nil, nil
	}
	for _, path := range paths {
		s.noted.Reads = append(s.noted.Reads, s.files().RealPath(filepath.Join(s.folder, path)))
	}
	f := s.Unchecked(s.get("plugin"), "%s is built by a plugin, so it was not checked", s.text("path"))
	return f.WithHelp("run the plugin, and pipe its output into slipway lint")
}
