package gitrepo

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// attributes maps the names of gitattributes(5) to their values. An unspecified attribute is "".
type attributes map[string]string

const (
	set   = "set"   // the value of an attribute that is written as "name"
	unset = "unset" // the value of an attribute that is written as "-name"
)

// attributeRule is a line of an attributes file.
// go-git's matcher is not used, since it lets the first line win, and panics on a pattern such as "docs/".
type attributeRule struct {
	// pattern is nil for a line that defines a macro.
	pattern *gitignore.Matcher
	macro   string
	words   []string
}

// attributeLine matches a pattern, which may be quoted, and the rest of its line.
var attributeLine = lazy.Regexp(`(?m)^[ \t]*(?:"([^"\n]*)"|([^\s#!]\S*))(.*)$`)

// parseAttributes parses an attributes file whose patterns are relative to folder.
func parseAttributes(text, folder string) (rules []attributeRule) {
	for _, match := range attributeLine().FindAllStringSubmatch(text, -1) {
		pattern := match[1] + match[2]
		rule := attributeRule{words: strings.Fields(match[3])}
		if macro, isMacro := strings.CutPrefix(pattern, "[attr]"); isMacro {
			rule.macro = macro
		} else {
			// Unlike in .gitignore, a pattern that matches a folder does not apply to the files in it.
			rule.pattern = &gitignore.Matcher{}
			rule.pattern.AddPatterns([]byte(pattern+"\n!*/"), folder)
		}
		rules = append(rules, rule)
	}
	return rules
}

func (w *WorkTree) attributesOf(file string) attributes {
	rules := slices.Concat(w.globalRules(), w.rulesFor(path.Dir(file)), w.infoRules())
	macros := map[string]attributes{"binary": {"text": unset}}
	found := attributes{}
	for _, rule := range rules {
		if rule.pattern == nil {
			macros[rule.macro] = rule.values(macros)
		} else if rule.pattern.MatchPath(file, false) {
			maps.Copy(found, rule.values(macros))
		}
	}
	return found
}

func (rule attributeRule) values(macros map[string]attributes) attributes {
	values := attributes{}
	for _, word := range rule.words {
		switch name, value, hasValue := strings.Cut(word, "="); {
		case word[0] == '-':
			values[name[1:]] = unset
		case word[0] == '!':
			values[name[1:]] = ""
		case hasValue:
			values[name] = value
		default:
			values[name] = set
			maps.Copy(values, macros[name])
		}
	}
	return values
}

// rulesFor returns the rules of the .gitattributes files from the top down to a folder.
func (w *WorkTree) rulesFor(folder string) []attributeRule {
	return w.rules.Get(folder, func(folder string) (rules []attributeRule) {
		if folder != "." {
			rules = append(rules, w.rulesFor(path.Dir(folder))...)
		}
		text := w.read(filepath.Join(w.root, folder, ".gitattributes"))
		return append(rules, parseAttributes(string(text), patternStart(folder))...)
	})
}

// patternStart converts a folder to the form that package gitignore expects.
func patternStart(folder string) string {
	if folder == "." {
		return ""
	}
	return folder
}
