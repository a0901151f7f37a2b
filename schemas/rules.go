package schemas

import (
	"embed"
	"strings"
)

// Each file is named for an API group, and also applies to its subdomains.
//
//go:embed rules/*.yaml
var ruleFiles embed.FS

// OperatorRules returns the file with the rules for an API group, or nil.
// It serves package lint; its format is internal.
func OperatorRules(group string) []byte {
	for group != "" {
		if text, err := ruleFiles.ReadFile("rules/" + group + ".yaml"); err == nil {
			return text
		}
		_, group, _ = strings.Cut(group, ".")
	}
	return nil
}
