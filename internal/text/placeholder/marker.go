package placeholder

import (
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

var marker = lazy.Regexp(strings.Join([]string{
	`(^|[^\w$])\$[A-Za-z_]`,            // envsubst's short form
	`\{\{.*\}\}`,                       // a template's action
	`<[^<>]+>`,                         // <namespace>, <path:secret#key>
	`__\w+__|%\w+%|@\w+@|#\{\w+\}`,     // the markers of sed scripts and CI pipelines
	`^(ref\+\w+://|vault:|bao:|op://)`, // a reference into a secret store
	`(?i:change.?me|replace.?me|patch.?me|placeholder)|\b(TBD|TODO|REPLACE)\b`,
}, "|"))

// IsMarker reports whether text looks like a marker that a script replaces with a value, such as __TAG__.
// Valid values can look like that too, so call it only for a value that has been refused.
func IsMarker(text string) bool { return marker().MatchString(text) }

var (
	unusedName = lazy.Regexp(`(?i)\*|^_+$|not.?(important|used|matter)$`)
	capitals   = lazy.Regexp(`^[A-Z]+(_[A-Z]+)+$`)
)

// IsUnusedName reports whether text is a dummy name, such as "not-important", which kustomize requires but never uses.
func IsUnusedName(text string) bool { return unusedName().MatchString(text) }

// IsUpperSnakeCase reports whether text is a word such as CLUSTER_NAME. That is weaker evidence of a placeholder
// than a marker, since a misspelt enum value can look the same.
func IsUpperSnakeCase(text string) bool { return capitals().MatchString(text) }
