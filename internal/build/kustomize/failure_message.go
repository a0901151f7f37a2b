package kustomize

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// buildError is kustomize's message, taken apart. Its library has no typed errors.
type buildError struct {
	// text is the message without the chain of components and bases that it came up through.
	text string
	// folder is the folder of the kustomization in which the build failed, if the message names it.
	folder string
}

var (
	inComponent = lazy.Regexp(`(?s)(?:accumulateDirectory:|loader\.New) (".*")$`)
	inLayer     = lazy.Regexp(`(?s)^.*(?:recursed accumulation of|couldn't make target for) path '(.*?)': `)
	// wrapping matches what kustomize puts around an error: the steps that led to it,
	// and its attempts to read a file as a folder or a folder as a file.
	wrapping = lazy.Regexp(`(?s)^.*must resolve to a file': |': must build at directory: .*|accumulation err='|` +
		`(accumulating|merging) \w+( from '[^']*')?: |recursed merging from path '[^']*': |` +
		`merging from generator &\{.*?\}: |loading KV pairs: |: no matches for Id .*`)
	// goID is an object's identity as Go prints it.
	goID = lazy.Regexp(`id resid.ResId\{.*?Kind:"(\w+)".*?Name:("[^"]*").*?\}`)
	// dump starts where the message goes on to print an object, a patch or a value.
	dump       = lazy.Regexp(`(?s)( from \[patch:| \[patch:| in object| for value | map\[|:? \{"|\n).*`)
	configDump = lazy.Regexp("(?s)trouble configuring builtin \\w+ with config: `.*`: ")
	literals   = lazy.Regexp(`(?s)literal sources \[.*\]: `)
)

// wrapInFolder wraps the error of a run from start as kustomize would in a run from the root.
func wrapInFolder(start *layer, err error) error {
	return fmt.Errorf("recursed accumulation of path '%s': %w", start.folder, err)
}

func parseError(err error) buildError {
	parsed := buildError{text: err.Error()}
	for {
		match := inComponent().FindStringSubmatch(parsed.text)
		if match == nil {
			break
		}
		inner, err := strconv.Unquote(match[1])
		if err != nil {
			break
		}
		parsed.text = strings.TrimSuffix(parsed.text, match[0]) + inner
	}
	if match := inLayer().FindStringSubmatch(parsed.text); match != nil {
		parsed.text = parsed.text[len(match[0]):]
		parsed.folder = match[1]
	}
	return parsed
}

// summary returns the message without dumps of Go values and configurations. Its paths are relative to workingFolder.
func (e buildError) summary(workingFolder string) string {
	text := literals().ReplaceAllString(e.text, "")
	text = configDump().ReplaceAllString(text, "")
	text = goID().ReplaceAllString(text, "$1 $2")
	text = strings.ReplaceAll(text, workingFolder+string(filepath.Separator), "")
	return dump().ReplaceAllString(text, "")
}

// rewordings replace the messages that quote what may be secret.
var rewordings = []struct{ pattern, wording string }{
	{`invalid literal source`, "a generator's literal is not KEY=VALUE"},
	{`invalid utf8 bytes`, "a generator's env file is not UTF-8; save it as UTF-8"},
	{`illegally repeats the key`, "a generator gives one key twice"},
	{`missing (key name|file path) for |file path contains '='`, "a generator's file is not PATH or KEY=PATH"},
	{
		`unable to parse SM or JSON patch|illegally qualifies as both`,
		"a patch is neither a strategic merge patch nor a list of JSON 6902 operations",
	},
}

// name matches a word of a message that is an object's ID or a path. It cannot match quoted text.
const name = `[\w./:\[\]=*~-]+`

// safeMessages match the messages that name only files, fields and objects.
var safeMessages = []string{
	`no resource matches strategic merge patch "` + name + `"`,
	`(no matches for Id|failed to find unique target for patch) ` + name,
	`may not add resource with an already registered id: ` + name,
	`\w+ "` + name + `" (does not exist; cannot merge or replace|` +
		`exists; (behavior must be merge or replace|can not use behavior: '\w*'))`,
	`\w+ operation does not apply: doc is missing (path|key): "?` + name + `"?(: missing value)?`,
	`testing value ` + name + ` failed`,
	`cycle detected: candidate root '[^']*' contains visited root '[^']*'`,
	`missing (metadata\.name|kind|Resource metadata)`,
	`(nothing selected by|multiple matches for selector) ` + name,
	`unable to find field "` + name + `" in replacement target`,
	"fieldPath `" + name + "` is missing for replacement source " + name,
	`resource with name ` + name + ` does not match a config with the following GVK \[[\w./ \[\]]*\]`,
	`var '\{\w+ ` + name + ` \{` + name + `\}\}' cannot be mapped to a field in the set of known resources`,
	`expected kind (!= )?'\w+' for path '[^']*'( but got '\w*')?`,
	`must specify a target for JSON patch|namespace transformation produces ID conflict|kustomization.yaml is empty`,
}

// safeMessage returns the message for a report. If the build reads secrets, kustomize may quote them
// anywhere, so only a recognized message is passed on. For any other, the result is empty.
func (e buildError) safeMessage(workingFolder string, readsSecrets bool) string {
	for _, known := range rewordings {
		if regexp.MustCompile(known.pattern).MatchString(e.text) {
			return known.wording
		}
	}
	summary := strings.TrimRight(wrapping().ReplaceAllString(e.summary(workingFolder), ""), ": ")
	if !readsSecrets {
		return summary
	}
	for _, pattern := range safeMessages {
		if match := regexp.MustCompile(pattern).FindString(summary); match != "" {
			return match
		}
	}
	return ""
}
