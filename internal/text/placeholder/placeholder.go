// Package placeholder recognizes text such as ${VAR}, whose value is filled in or decrypted later.
package placeholder

import (
	"bytes"
	"strings"
)

// Form is a set of the ways in which a placeholder is written.
type Form int

const (
	// Variable is ${NAME}, as in Flux and envsubst.
	Variable Form = 1 << iota
	// Reference is $(NAME), as in kustomize's vars and a container's arguments.
	Reference
	// Encrypted is a whole value that SOPS has encrypted.
	Encrypted
	// Masked is ***, which is a placeholder only in what slipway show has printed.
	Masked
	// Any is every form but Masked.
	Any = Variable | Reference | Encrypted
)

// In reports whether text contains a placeholder in one of the forms.
func In(text string, forms Form) bool {
	return forms&Variable != 0 && strings.Contains(text, "${") ||
		forms&Reference != 0 && strings.Contains(text, "$(") ||
		forms&Encrypted != 0 && strings.HasPrefix(text, "ENC[") ||
		forms&Masked != 0 && strings.Contains(text, "***")
}

// UnitHeading starts each unit that slipway show prints.
const UnitHeading = "# Unit: "

// IsShown reports whether a file's text is the output of slipway show.
func IsShown(text []byte) bool { return bytes.HasPrefix(text, []byte(UnitHeading)) }
