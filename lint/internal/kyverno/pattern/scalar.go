package pattern

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// equals tests a value against a boolean, a number or null. Null matches any zero value.
func equals(value, wanted any) bool {
	switch wanted.(type) {
	case nil:
		return slices.Contains([]any{nil, false, "", int64(0), 0.0}, value)
	case bool:
		return value == wanted
	}
	got, err := strconv.ParseFloat(fmt.Sprint(value), 64)
	number, _ := strconv.ParseFloat(fmt.Sprint(wanted), 64)
	return err == nil && got == number
}

// parseExpression parses a scalar pattern such as ">1 & <5 | 10". The operator & binds more tightly than |.
func parseExpression(text string) func(value any) bool {
	var alternatives [][]condition
	for alternative := range strings.SplitSeq(text, "|") {
		var all []condition
		for written := range strings.SplitSeq(alternative, "&") {
			all = append(all, parseCondition(strings.Trim(written, " ")))
		}
		alternatives = append(alternatives, all)
	}
	return func(value any) bool {
		meetsAll := func(all []condition) bool {
			return !slices.ContainsFunc(all, func(holds condition) bool { return !holds(value) })
		}
		return value == text || slices.ContainsFunc(alternatives, meetsAll)
	}
}

type condition func(value any) bool

// numericRange matches a range, such as 1-5, or the outside of one, such as 1Gi!-5Gi.
var numericRange = lazy.Regexp(`^([-+]?\d+(?:\.\d+)?[A-Za-z]*)(!?)-([-+]?\d+(?:\.\d+)?[A-Za-z]*)$`)

func parseCondition(text string) condition {
	parts := numericRange().FindStringSubmatch(text)
	switch {
	case parts == nil:
		op, operand := cutOperator(text)
		return comparison(op, strings.TrimSpace(operand))
	case parts[2] == "!":
		below := comparison(less, parts[1])
		above := comparison(greater, parts[3])
		return func(value any) bool { return below(value) || above(value) }
	}
	from, to := comparison(atLeast, parts[1]), comparison(atMost, parts[3])
	return func(value any) bool { return from(value) && to(value) }
}

type operator string

const (
	equal    operator = ""
	notEqual operator = "!"
	less     operator = "<"
	greater  operator = ">"
	atMost   operator = "<="
	atLeast  operator = ">="
)

func cutOperator(text string) (operator, string) {
	for _, op := range []operator{atLeast, atMost, greater, less, notEqual} {
		if operand, has := strings.CutPrefix(text, string(op)); has && len(text) > 1 {
			return op, operand
		}
	}
	return equal, text
}

// allows reports whether the operator holds for a result of cmp.Compare.
func (op operator) allows(order int) bool {
	switch {
	case order < 0:
		return op == less || op == atMost || op == notEqual
	case order > 0:
		return op == greater || op == atLeast || op == notEqual
	}
	return op == equal || op == atMost || op == atLeast
}

// comparison compares as durations if both sides parse as such, else as quantities, and else as text.
func comparison(op operator, operand string) condition {
	duration, err := time.ParseDuration(operand)
	isDuration := err == nil
	quantity, isQuantity := parseQuantity(operand)
	return func(value any) bool {
		if isDuration {
			if got, err := time.ParseDuration(asNumber(value)); err == nil {
				return op.allows(cmp.Compare(got, duration))
			}
		}
		if isQuantity {
			if got, ok := parseQuantity(asNumber(value)); ok {
				return op.allows(got.Cmp(quantity.DeepCopy())) // Cmp may change both sides
			}
		}
		text, isText := asText(value)
		return isText && (op == equal || op == notEqual) && Wildcard(operand, text) == (op == equal)
	}
}

// hugeNumber matches a number that would take minutes to compare, such as the commit hash 12e34567890.
var hugeNumber = lazy.Regexp(`[eE][-+]?\d{4}|\d{100}`)

func parseQuantity(text string) (resource.Quantity, bool) {
	if hugeNumber().MatchString(text) {
		return resource.Quantity{}, false
	}
	quantity, err := resource.ParseQuantity(text)
	return quantity, err == nil
}

// asNumber formats a value for parsing as a duration or a quantity. An absent value is zero.
func asNumber(value any) string {
	switch value := value.(type) {
	case nil:
		return "0"
	case float64:
		return strconv.FormatFloat(value, 'f', 6, 64)
	}
	text, _ := asText(value)
	return text
}

func asText(value any) (text string, ok bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case float64:
		return strconv.FormatFloat(value, 'E', -1, 64), true
	case int64, bool:
		return fmt.Sprint(value), true
	}
	return "", false
}
