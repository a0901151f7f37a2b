package wildcard

import "strings"

// Literal makes a text a pattern for filepath.Match that matches only that text.
var Literal = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace
