package placeholder

import (
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

var marker = lazy.Regexp(strings.Join([]string{
	`(^|[^\w$])\$[A-Za-z_]`,            // envsubst's short form
	`\{\{.*\}\}`,                       // a template's action
	`<[^<>]+>`,                         // <namespace>, <path:secret#key>
	`__\w+__|%\w+%|@\w+@|#\{\w+\}`,     // those of sed scripts and pipelines
	`^(ref\+\w+://|vault:|bao:|op://)`, // an address in a store of secrets
	`(?i:change.?me|replace.?me|patch.?me|placeholder)|\b(TBD|TODO|REPLACE)\b`,
}, "|"))

// IsMarker reports whether a text looks like what people write where a script is to put a value.
// Valid values may look so too, so ask only about one that has been refused.
func IsMarker(text string) bool { return marker().MatchString(text) }

var (
	unusedName = lazy.Regexp(`(?i)\*|^_+$|not.?(important|used|matter)$`)
	capitals   = lazy.Regexp(`^[A-Z]+(_[A-Z]+)+$`)
)

// IsUnusedName reports whether a text is what people write where kustomize demands a name that it does not use.
func IsUnusedName(text string) bool { return unusedName().MatchString(text) }

// IsStandIn finds words such as CLUSTER_NAME. They are a weaker sign than a marker,
// since a choice among fixed values may be mistyped in this way too.
func IsStandIn(text string) bool { return capitals().MatchString(text) }
