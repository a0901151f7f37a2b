package aside

import (
	"bytes"
	"path/filepath"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
)

var (
	// terraformSyntax is what neither envsubst nor Flux would take.
	terraformSyntax = lazy.Regexp(`%\{~?\s*end(if|for)\s*~?\}|\$\{(jsonencode|yamlencode|base64encode|indent)\(`)
	// templateUse matches the ways in which Terraform's code gives the path of a template.
	templateUse   = lazy.Regexp(`(?:templatefile\(|template\s*=\s*(?:"\$\{)?file\(|pattern\s*=)\s*"(?:\$\{path\.\w+\}/)?([^"]+)"`)
	blockStart    = lazy.Regexp(`(?m)[:-] [|>][-+\d]*\s*$`)
	interpolation = lazy.Regexp(`\$\{[^}]*\}`)
)

// isTerraformTemplate reports whether a file has Terraform's own syntax, or has variables and is filled in by the code in a folder above it.
func (s *search) isTerraformTemplate(f load.File, text []byte) bool {
	if !bytes.Contains(text, []byte("${")) && !bytes.Contains(text, []byte("%{")) {
		return false
	}
	for _, folder := range s.input.WayUp(filepath.Dir(f.Path)) {
		for _, pattern := range s.templatePatterns.Get(folder, s.templatesUsedIn) {
			if matches, _ := filepath.Match(pattern, f.Real); matches {
				return true
			}
		}
	}
	return hasTerraformSyntax(text)
}

// hasTerraformSyntax is false after the start of a block of text, in which a manifest may hold Terraform's code.
func hasTerraformSyntax(text []byte) bool {
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	if !has("%{") && !has("encode(") && !has("indent(") {
		return false
	}
	at := terraformSyntax().FindIndex(text)
	return at != nil && !blockStart().Match(text[:at[0]])
}

func (s *search) templatesUsedIn(folder string) (patterns []string) {
	entries, _ := s.input.Files.List(folder) // the walk has listed it
	for _, entry := range entries {
		if extension := filepath.Ext(entry.Name()); extension != ".tf" && extension != ".tofu" {
			continue
		}
		code, _ := s.input.Files.Read(filepath.Join(folder, entry.Name())) // what cannot be read names no template
		for _, use := range templateUse().FindAllSubmatch(code, -1) {
			patterns = append(patterns, filepath.Join(folder, interpolation().ReplaceAllString(string(use[1]), "*")))
		}
	}
	return patterns
}
