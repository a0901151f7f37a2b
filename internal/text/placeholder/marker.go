package placeholder

import (
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

var marker = lazy.Regexp(strings.Join([]string{
	`\$[A-Z_]\w+`,             // envsubst's short form
	`\{\{.*\}\}`,              // a template's action
	`<[^<>]+>`,                // <namespace>, <path:secret#key>
	`(__|[%@#]+\{?)[A-Z]\w*`,  // __NAME__, %NAME%, @NAME@, #{NAME}#
	`^_+$|^[A-Z]+(_[A-Z]+)+$`, // _, CLUSTER_NAME
	`(?i:change.?me|replace.?me|patch.?me|placeholder)|\b(TBD|TODO|REPLACE)\b`,
}, "|"))

// IsMarker reports whether a text looks like what people write where a patch or a script is to put a value.
// Valid values may look so too, so ask only about one that has been refused.
func IsMarker(text string) bool { return marker().MatchString(text) }
