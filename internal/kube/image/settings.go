package image

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// A name such as busybox looks like any word. It counts only as the whole value of a setting called image.
const (
	imageKey      = `[\w.-]*(?i:image)`
	hostlessImage = `([a-z][a-z0-9_/-]*(?::[\w.-]+)?)`
)

var imageSetting = lazy.Regexp(strings.Join([]string{
	// A line of YAML, or a shell variable.
	`^[\s-]*(?:export )?` + imageKey + `(?:: +|=)["']?` + hostlessImage + `["']?(?:\s+#.*)?\s*$`,
	// A field of JSON.
	`"` + imageKey + `"\s*:\s*"` + hostlessImage + `"`,
	// A flag in a command line.
	`(?:^|\s)--` + imageKey + `[= ]["']?` + hostlessImage + `["']?(?:\s|$)`,
}, "|"))

// maxLineLength keeps the slow regular expression away from very long lines, such as a dashboard's JSON.
const maxLineLength = 1000

// inSettings lists the images without a host that are the values of settings within a text.
func inSettings(text string) (names []string) {
	if !mentionsImage(text) {
		return nil
	}
	for line := range strings.Lines(text) {
		if len(line) > maxLineLength || !mentionsImage(line) {
			continue
		}
		for _, groups := range imageSetting().FindAllStringSubmatch(line, -1) {
			// Only one of the groups has matched.
			if name := strings.Join(groups[1:], ""); !isSwitch(name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func mentionsImage(text string) bool {
	return strings.Contains(text, "mage") || strings.Contains(text, "IMAGE")
}

// isSwitch reports whether a word is the value of an on/off setting such as pullImage, and so not an image.
func isSwitch(word string) bool { return slices.Contains(switchValues, word) }

var switchValues = []string{
	"true", "false", "yes", "no", "on", "off", "always", "never", "auto", "none", "null", "default",
}
