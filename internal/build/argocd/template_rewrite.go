package argocd

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// A set's templates are rewritten before they are filled in,
// so that whatever they make of a cluster's unknown parameter is a placeholder too.

// literal matches a string in a Go template, in quotes or in backquotes.
const literal = "(?:\"[^\"]*\"|`[^`]*`)"

var (
	// actionPattern matches an action. Its groups are the opening delimiter, the text and the closing delimiter.
	actionPattern = lazy.Regexp(`(?s)(\{\{(?:-\s)?)\s*(.*?)\s*((?:\s-)?\}\})`)
	// controlPattern matches the text of an action that later ones depend on: a condition, a loop or an assignment.
	controlPattern = lazy.Regexp(`^(?:(?:if|else|range|with|template|block)\b|\$\w*\s*:?=)`)
	// readPattern matches where an action reads a parameter. Each form has groups for its fields and its quoted keys.
	readPattern = lazy.Regexp(`\b(?:index|get)\s+\$?((?:\.\w+)*)\.?((?:\s+` + literal + `)+)` + // index .a.b "c"
		`|\bdig((?:\s+` + literal + `)+)\s+(?:` + literal + `|[\w-]+)\s+\$?((?:\.\w+)*)\.?` + // dig "b" "c" DEFAULT .a
		`|(?:^|[\s(|$=])((?:\.\w+)+)` + // .a.b.c
		`|\bdig\s`) // any other dig may read anything
	quoted = lazy.Regexp(literal)
)

// rewriteNames replaces each {{metadata.labels.KEY}} or annotation that a stub cluster may have with a placeholder.
func rewriteNames(template string, parameters *yaml.Node) string {
	return actionPattern().ReplaceAllStringFunc(template, func(action string) string {
		name := actionPattern().FindStringSubmatch(action)[2]
		alias := aliasIn(yamlnode.Get(parameters, "metadata."+otherKeys))
		if alias == "" || !isMetadata(name) || yamlnode.Get(parameters, name) != nil {
			return action
		}
		return unknown(alias, name)
	})
}

func isMetadata(parameter string) bool {
	return strings.HasPrefix(parameter, labelPrefix) || strings.HasPrefix(parameter, "metadata.annotations.")
}

// rewriteActions replaces each action of a Go template that reads an unknown parameter with its placeholder.
// A function would otherwise turn the placeholder into text that looks real.
// If the action is a condition, all from the template's first condition on is unknown, and becomes one placeholder.
func rewriteActions(template string, parameters *yaml.Node) string {
	var rewritten strings.Builder
	end := 0 // of what has been copied from the template
	firstControl := len(template)
	for _, at := range actionPattern().FindAllStringSubmatchIndex(template, -1) {
		text := template[at[4]:at[5]]
		isControl := controlPattern().MatchString(text)
		if isControl && firstControl == len(template) {
			firstControl = rewritten.Len() + at[0] - end
		}
		rewritten.WriteString(template[end:at[4]])
		switch placeholder := unknownIn(text, parameters); {
		case placeholder == "":
			rewritten.WriteString(withEmptyLabels(text, parameters))
		case !isControl:
			rewritten.WriteString(strconv.Quote(placeholder))
		case strings.Contains(template, "\n"): // the known start of a multi-line YAML text is of no use
			return placeholder
		default:
			return rewritten.String()[:firstControl] + placeholder
		}
		end = at[5]
	}
	return rewritten.String() + template[end:]
}

// keysRead returns the path of the parameter that a match of readPattern reads.
func keysRead(parts []string) []string {
	keys := strings.FieldsFunc(parts[1]+parts[4]+parts[5], func(r rune) bool { return r == '.' })
	for _, key := range quoted().FindAllString(parts[2]+parts[3], -1) {
		keys = append(keys, key[1:len(key)-1])
	}
	return keys
}

// unknownIn returns the placeholder of an unknown parameter that an action reads, or "".
// It skips an action that only prints a parameter, so that the known part of that parameter is kept.
func unknownIn(action string, parameters *yaml.Node) string {
	if strings.HasPrefix(action, "/*") {
		return ""
	}
	alias := aliasIn(yamlnode.Get(parameters, "metadata", otherKeys))
	for _, parts := range readPattern().FindAllStringSubmatch(action, -1) {
		keys := keysRead(parts)
		value := yamlnode.Get(parameters, keys...)
		name := strings.Join(keys, ".")
		isText := value != nil && value.Kind == yaml.ScalarNode
		switch holder := firstUnknown(value); {
		case isText && parts[0] == action:
		case holder != nil:
			return unknownPattern().FindString(holder.Value)
		case alias != "" && !isText && isMetadata(name+"."):
			return unknown(alias, name)
		}
	}
	return ""
}

// withEmptyLabels makes `index` return "" for a label or an annotation that a cluster lacks, as it does in Argo CD.
func withEmptyLabels(action string, parameters *yaml.Node) string {
	return readPattern().ReplaceAllStringFunc(action, func(read string) string {
		parts := readPattern().FindStringSubmatch(read)
		keys := keysRead(parts)
		isLookup := parts[2] != "" && len(keys) == 3 && isMetadata(strings.Join(keys, "."))
		if isLookup && yamlnode.Get(parameters, keys[:2]...) != nil && yamlnode.Get(parameters, keys...) == nil {
			return `print ""`
		}
		return read
	})
}
