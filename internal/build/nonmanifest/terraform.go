package nonmanifest

import (
	"bytes"
	"path/filepath"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
)

var (
	// terraformSyntax matches template syntax that neither envsubst nor Flux would accept.
	terraformSyntax = lazy.Regexp(`%\{~?\s*end(if|for)\s*~?\}|\$\{(jsonencode|yamlencode|base64encode|indent)\(`)
	// templateUse matches the ways in which Terraform code fills in a template.
	templateUse = lazy.Regexp(`templatefile\(|template_file|path_documents`)
	// manifestPath matches a string in Terraform code that may be the path of a template.
	manifestPath = lazy.Regexp(`"(?:\$\{path\.\w+\}/|%s/)?([^"\n]+\.(?:ya?ml|json)|[^"\n]*/\$\{each\.\w+\})"`)
	// blockStart matches the start of a YAML block scalar.
	blockStart    = lazy.Regexp(`(?m)[:-] [|>][-+\d]*\s*$`)
	interpolation = lazy.Regexp(`\$\{[^}]*\}|%s`)
)

// isTerraformTemplate reports whether a file has Terraform's own syntax,
// or has variables that Terraform code in its folder or above fills in.
func (s *search) isTerraformTemplate(f load.File, text []byte) bool {
	if !bytes.Contains(text, []byte("${")) && !bytes.Contains(text, []byte("%{")) {
		return false
	}
	for _, folder := range s.input.Ancestors(filepath.Dir(f.Path)) {
		for _, pattern := range s.templatePatterns.Get(folder, s.templatesUsedIn) {
			if matches, _ := filepath.Match(pattern, f.Real); matches {
				return true
			}
		}
	}
	return hasTerraformSyntax(text)
}

// hasTerraformSyntax reports whether a text has Terraform's template syntax.
// Anything after the start of a block scalar does not count, since a manifest may hold Terraform code there.
func hasTerraformSyntax(text []byte) bool {
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	if !has("%{") && !has("encode(") && !has("indent(") {
		return false
	}
	at := terraformSyntax().FindIndex(text)
	return at != nil && !blockStart().Match(text[:at[0]])
}

// templatesUsedIn returns glob patterns for the files that a folder's Terraform code may fill in.
func (s *search) templatesUsedIn(folder string) (patterns []string) {
	entries, _ := s.input.Files.List(folder) // the walk has listed it
	for _, entry := range entries {
		if extension := filepath.Ext(entry.Name()); extension != ".tf" && extension != ".tofu" {
			continue
		}
		code, _ := s.input.Files.Read(filepath.Join(folder, entry.Name())) // what cannot be read names no template
		if !templateUse().Match(code) {
			continue
		}
		for _, use := range manifestPath().FindAllSubmatch(code, -1) {
			patterns = append(patterns, filepath.Join(folder, interpolation().ReplaceAllString(string(use[1]), "*")))
		}
	}
	return patterns
}
