package helm

import (
	"encoding/base64"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// settingSearch looks for the setting that an action wrote. A value may pass through any function on its way, so a
// setting is recognized by two signs: the action names its keys, and the output contains its text.
type settingSearch struct {
	*rendering
	// scope leads from the release's values to those of the chart that has the template.
	scope []string
	names templates.Names
}

// settingOf returns the setting that a field most likely comes from, or nil.
// If the field is one line of a setting's multi-line text, inText is that line.
func (r *rendering) settingOf(f field) (s *setting, inText string) {
	q := settingSearch{rendering: r, scope: f.member.keys, names: templates.Names{}}
	if f.Object == nil || len(f.Steps) == 0 {
		return q.byLine(f)
	}
	last := f.Steps[len(f.Steps)-1]
	if label := f.originOf(last.Label()); label.isAction() && yamlnode.IsMapping(last.Parent) {
		label.addNames(q.names)
		if s := q.byKeys(f, label); s != nil {
			return s, ""
		}
		if s, inText := q.byLine(f); s != nil {
			return s, inText
		}
	}
	if f.IsAboutKey() {
		return nil, ""
	}
	if last.Node().Kind == yaml.ScalarNode {
		s = q.byText(f, last.Node())
	} else {
		s = q.byContent(f, last.Node())
	}
	if s == nil {
		s = r.itemOfCopiedList(f)
	}
	if s == nil {
		return q.byLine(f)
	}
	return s, ""
}

// itemOfCopiedList returns the setting of an item whose whole list is a copy of a setting.
// That finds the item even if the action names only a mapping above the list.
func (r *rendering) itemOfCopiedList(f field) *setting {
	item := f.Steps[len(f.Steps)-1]
	if !yamlnode.IsList(item.Parent) {
		return nil
	}
	f.Steps = f.Steps[:len(f.Steps)-1]
	list, _ := r.settingOf(f)
	if list == nil || !yamlnode.Equal(list.node(), item.Parent) {
		return nil
	}
	isItem := func(s *setting) bool { return s.parent == list && s.step.Index == item.Index }
	return r.settings()[slices.IndexFunc(r.settings(), isItem)]
}

// best returns the setting with the most points among those that fit, or nil. In a tie, the one that wins in the
// values comes first. The function gets the setting's keys as the template's own chart sees them.
func (q settingSearch) best(points func(s *setting, keys []string) (int, bool)) (best *setting) {
	highest := 0
	for _, s := range q.settings() {
		keys := s.keys
		if i := slices.Index(keys, "global"); i >= 0 && startsWith(q.scope, keys[:i]) {
			keys = keys[i:]
		} else if startsWith(keys, q.scope) && len(keys) > len(q.scope) {
			keys = keys[len(q.scope):]
		} else {
			continue
		}
		if earned, fits := points(s, keys); fits && (best == nil || earned > highest) {
			best = s
			highest = earned
		}
	}
	return best
}

// scoreNames adds points for each key that the action names, and subtracts points for each other key. The keys fit
// if the last one is named, or else the one before it, since a range supplies the keys of a mapping.
func (q settingSearch) scoreNames(keys []string) (points int, fits bool) {
	for i, key := range keys {
		if !q.names[key] {
			points -= 2
			continue
		}
		points++
		fits = i >= len(keys)-2
	}
	return points, fits
}

// equalPoints is earned by a setting whose value equals the field's. It outweighs all points for names.
const equalPoints = 100

// byKeys finds the setting for a key that an action wrote, as toYaml does. Its keys end in those that were written.
func (q settingSearch) byKeys(f field, label origin) *setting {
	var written []string
	for _, step := range slices.Backward(f.Steps) {
		if !yamlnode.IsMapping(step.Parent) {
			continue
		}
		if f.originOf(step.Label()).writer().piece != label.writer().piece {
			break
		}
		written = slices.Insert(written, 0, step.Key())
	}
	value := f.Steps[len(f.Steps)-1].Node()
	return q.best(func(s *setting, keys []string) (int, bool) {
		above := len(keys) - len(written)
		if above < 0 || len(written) == 0 || yamlnode.IsList(s.step.Parent) || !slices.Equal(keys[above:], written) {
			return 0, false
		}
		points, fits := q.scoreNames(keys[:above])
		if isCopy(value, s.node()) {
			return points + equalPoints + sameItemBonus(f.Steps, s), fits || above == 0 && q.names["Values"]
		}
		// A mapping may be merged from several, and a text may be a template.
		mayDiffer := value.Kind != yaml.ScalarNode || f.IsAboutKey() || strings.Contains(s.node().Value, "{{")
		return points, fits && mayDiffer
	})
}

// sameItemBonus adds a point if a setting is in a list item that equals the field's item as a whole.
// That decides between items which have the same key and value.
func sameItemBonus(steps []yamlnode.Step, s *setting) int {
	isInItem := len(steps) >= 2 && s.parent != nil && s.parent.isItem()
	if isInItem && yamlnode.Equal(steps[len(steps)-1].Parent, s.step.Parent) {
		return 1
	}
	return 0
}

// isCopy reports whether a written node has a value's content. Scalars may differ in quotes, and numbers in spelling.
func isCopy(written, value *yaml.Node) bool {
	if written.Kind != yaml.ScalarNode || value.Kind != yaml.ScalarNode {
		return yamlnode.Equal(written, value)
	}
	a, isNumber := yamlnode.Float(written)
	b, isNumberToo := yamlnode.Float(value)
	isSameNumber := isNumber && isNumberToo && a == b
	return isSameNumber || yamlnode.Equal(written, value) || yamlnode.Text(written) == yamlnode.Text(value)
}

// byContent finds the setting for a whole mapping or list that one action wrote.
func (q settingSearch) byContent(f field, value *yaml.Node) *setting {
	start := f.originOf(value)
	end := value
	for len(end.Content) > 0 {
		end = end.Content[len(end.Content)-1]
	}
	if !start.isAction() || f.originOf(end).writer().piece != start.writer().piece {
		return nil
	}
	start.addNames(q.names)
	return q.best(func(s *setting, keys []string) (int, bool) {
		points, fits := q.scoreNames(keys)
		if yamlnode.Equal(value, s.node()) {
			return points + equalPoints, fits || q.names.HasAny(keys) && s.parent != nil && s.isItem()
		}
		isSameForm := s.node().Kind == value.Kind && len(s.node().Content) > 0
		return points, isSameForm && q.names[s.key()] && start.piece.Calls == nil
	})
}

// byText finds the setting for a scalar, which may be made from several settings and the template's own text.
func (q settingSearch) byText(f field, value *yaml.Node) *setting {
	if value.Line == 0 {
		return nil
	}
	span := f.Object.Tree.SpanOf(value)
	hasOwnText := false
	for offset := span.From; offset < min(span.To, span.From+maxTraced); offset++ {
		switch o := f.originAt(offset); {
		case o.isLiteral():
			hasOwnText = hasOwnText || !strings.ContainsRune("-:/@.\"' ", rune(span.Document.Body()[offset]))
		case o.piece != nil && (offset == span.From || f.originAt(offset-1).piece != o.piece):
			o.addNames(q.names)
		}
	}
	text := yamlnode.Text(value)
	lacksQuotes := func(s *setting) bool {
		return lostQuotes(value, s.node()) && s.node().Value == text && text != ""
	}
	best := q.best(func(s *setting, keys []string) (int, bool) {
		points, fits := q.scoreNames(keys)
		own := yamlnode.Text(s.node())
		switch {
		case s.node().Kind != yaml.ScalarNode || q.names[s.key()] && !isCopy(value, s.node()) && own == "":
			points, fits = q.scoreNames(keys[:len(keys)-1]) // a range may write the key
			return points, fits && s.key() == text && yamlnode.IsMapping(s.step.Parent)
		case lacksQuotes(s):
			return points + equalPoints, fits
		case isCopy(value, s.node()), text == base64.StdEncoding.EncodeToString([]byte(own)):
			isWithinNamed := q.names.HasAny(keys) && !q.names[s.key()] // the action names a mapping above it
			return points + equalPoints, fits || isWithinNamed && s.isGiven() && len(text) > minPart
		case !q.names[s.key()] || hasOwnText && !s.isGiven() && !makesNameInvalid(f, own, text):
			return 0, false
		case q.names["AppVersion"] && suspicion(s, text) == 0:
			return 0, false // an image's repository is not to blame for a tag from Chart.yaml
		}
		isPart := len(own) >= minPart && strings.Contains(text, own)
		return points + suspicion(s, text), isPart || strings.Contains(own, "{{")
	})
	if best != nil && lacksQuotes(best) { // the template is to blame, and not an equal number elsewhere
		return nil
	}
	return best
}

// lostQuotes reports whether a string was written so that it is read as another type, which is the template's fault.
func lostQuotes(written, value *yaml.Node) bool {
	return value.Tag == yamlnode.StringTag && written.Tag != yamlnode.StringTag
}

// makesNameInvalid reports whether a name has characters that few names allow, and all of them come from one part.
func makesNameInvalid(f field, part, name string) bool {
	isName := strings.HasSuffix(strings.ToLower(f.Steps[len(f.Steps)-1].Key()), "name")
	return isName && hasOddCharacters(part) && !hasOddCharacters(strings.ReplaceAll(name, part, ""))
}

func hasOddCharacters(text string) bool {
	return strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789./-") != ""
}

const (
	// maxTraced bounds how many bytes of a long text are traced to their actions.
	maxTraced = 512
	// minPart is the length below which a value would be found in almost any text.
	minPart = 2
)

// suspicion scores how likely a setting is to blame for a text that is made from several.
// A given setting scores most, then one with unusual characters, then the one at the end of the text.
func suspicion(s *setting, text string) (points int) {
	own := yamlnode.Text(s.node())
	if hasOddCharacters(own) {
		points += 20
	}
	if s.isGiven() {
		points += 30
	}
	if strings.HasSuffix(text, own) {
		points += 10
	}
	return points
}

// byLine finds a setting whose text is several lines of YAML, which an action wrote directly or through tpl.
func (q settingSearch) byLine(f field) (*setting, string) {
	written := f.originAt(f.Span.From)
	if !written.isAction() {
		return nil, ""
	}
	written.addNames(q.names)
	body := string(f.Span.Document.Body()[f.Span.From:])
	line, _, _ := strings.Cut(body, "\n")
	line = strings.TrimSpace(line)
	return q.best(func(s *setting, keys []string) (int, bool) {
		points, fits := q.scoreNames(keys)
		return points, fits && len(line) > minPart && strings.Contains(s.node().Value, line)
	}), line
}
