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
	`^[\s-]*(?:export )?` + imageKey + `(?:: +|=)["']?` + hostlessImage + `["']?(?:\s+#.*)?\s*$`, // a line of YAML, or a variable
	`"` + imageKey + `"\s*:\s*"` + hostlessImage + `"`,                                           // JSON
	`(?:^|\s)--` + imageKey + `[= ]["']?` + hostlessImage + `["']?(?:\s|$)`,                      // a flag in a command line
}, "|"))

// longestLine keeps the slow search out of the likes of a dashboard's JSON.
const longestLine = 1000

// inSettings lists the images without a host that the settings within a text name.
func inSettings(text string) (names []string) {
	if !speaksOfImages(text) {
		return nil
	}
	for line := range strings.Lines(text) {
		if len(line) > longestLine || !speaksOfImages(line) {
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

func speaksOfImages(text string) bool {
	return strings.Contains(text, "mage") || strings.Contains(text, "IMAGE")
}

// isSwitch holds for the values of settings such as pullImage.
func isSwitch(word string) bool {
	return slices.Contains([]string{"true", "false", "yes", "no", "on", "off", "always", "never", "auto", "none", "null", "default"}, word)
}
