package pattern

import (
	"fmt"
	slashpath "path"
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// reference finds $(./../name) and $(<=./../name). A backslash before one makes it plain text.
var reference = lazy.Regexp(`\\?\$\([^ )]+\)`)

// maxReferenced keeps many references to one long text from filling the memory.
const maxReferenced = 256

// resolve fills in the references of a text. They lead to other values of the pattern, never to those of an object.
func (c *compiler) resolve(text string, at path) string {
	if !strings.Contains(text, "$(") {
		return text
	}
	return reference().ReplaceAllStringFunc(text, func(written string) string {
		if literal, isEscaped := strings.CutPrefix(written, `\`); isEscaped {
			return literal
		}
		op, target := cutOperator(strings.Trim(written, "$()"))
		if !slashpath.IsAbs(target) {
			target = slashpath.Join(at.kyvernoPath(), target)
		}
		switch value := lookUp(c.root, strings.Split(target, "/")[1:]).(type) {
		case string:
			if len(value) <= maxReferenced {
				return string(op) + value
			}
		case int64, float64:
			if op != equal {
				return fmt.Sprint(op, value)
			}
		}
		c.err = fmt.Errorf("the reference %s leads to no short text in its pattern", written)
		return written
	})
}

func lookUp(part any, steps []string) any {
	if len(steps) == 0 {
		return part
	}
	switch part := part.(type) {
	case map[string]any:
		for _, a := range anchors {
			if value, has := part[string(a)+steps[0]+")"]; has {
				return lookUp(value, steps[1:])
			}
		}
		return lookUp(part[steps[0]], steps[1:])
	case []any:
		if i, err := strconv.Atoi(steps[0]); err == nil && i >= 0 && i < len(part) {
			return lookUp(part[i], steps[1:])
		}
	}
	return nil
}
