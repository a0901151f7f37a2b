package templates

import (
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// cost says how a call of a function counts toward the limits. The zero value counts the full size of the arguments.
type cost struct {
	// size predicts the bytes of a result that may be far larger than the arguments.
	size func(args []reflect.Value) float64
	// slow functions also take steps, in proportion to the size of their arguments. Those for YAML take more.
	slow, isYAML bool
	// shallow functions do not look into the items of their arguments.
	shallow bool
	// steps is the fixed cost of a function that is slow by design, such as a password hash.
	steps int
}

// isFree reports whether a function's work is independent of the size of its arguments.
// Most of these are often given a chart's root context.
func isFree(name string) bool {
	return slices.Contains([]string{
		"default", "empty", "coalesce", "all", "any", "ternary", "required", "lookup", "list", "tuple",
		"get", "set", "unset", "hasKey", "dig", "pluck", "first", "last", "mustFirst", "mustLast",
		"kindIs", "kindOf", "typeIs", "typeIsLike", "typeOf", "hasPrefix", "hasSuffix", "trunc",
	}, name)
}

func costOf(name string) cost {
	name = strings.TrimPrefix(strings.ToLower(name), "must")
	switch name {
	case "repeat":
		return cost{size: func(a []reflect.Value) float64 { return number(a[0]) * length(a[1]) }}
	case "until", "randalphanum", "randalpha", "randascii", "randnumeric", "randbytes":
		return cost{size: func(a []reflect.Value) float64 { return number(a[0]) * itemSize }}
	case "untilstep":
		return cost{size: func(a []reflect.Value) float64 { return rangeSize(a[0], a[1], number(a[2])) }}
	case "seq":
		return cost{size: seqSize}
	case "printf":
		return cost{size: paddingSize}
	case "indent", "nindent":
		return cost{size: func(a []reflect.Value) float64 { return number(a[0]) * (1 + count(a[1], "\n")) }}
	case "replace":
		return cost{size: func(a []reflect.Value) float64 { return count(a[2], a[0].String()) * length(a[1]) }}
	case "regexreplaceall", "regexreplaceallliteral":
		return cost{size: replacementSize, slow: true}
	case "join":
		return cost{size: func(a []reflect.Value) float64 { return length(a[0]) * length(a[1].Elem()) }}
	case "wrapwith":
		return cost{size: func(a []reflect.Value) float64 { return length(a[1]) * length(a[2]) / max(1, number(a[0])) }}
	case "split", "splitlist":
		return cost{size: func(a []reflect.Value) float64 { return count(a[1], a[0].String()) * itemSize }}
	case "uniq": // it compares each item with all others
		return cost{size: func(a []reflect.Value) float64 { return math.Pow(length(a[0].Elem()), 2) * itemSize / 2 }}
	case "derivepassword":
		return cost{steps: MaxSteps / 25}
	case "keys", "values": // they sort
		return cost{shallow: true, slow: true}
	case "append", "push", "prepend", "concat", "rest", "initial", "reverse", "compact", "slice", "chunk",
		"pick", "omit":
		return cost{shallow: true}
	}
	nameHas := func(part string) bool { return strings.Contains(name, part) }
	return cost{slow: slices.ContainsFunc(slowNames, nameHas), isYAML: nameHas("yaml")}
}

// slowNames are parts of the names of slow functions, in lower case.
var slowNames = []string{
	"yaml", "json", "toml", "regex", "semver", "deepcopy", "sortalpha", "case", "title", "shuffle", "urlparse",
}

func number(v reflect.Value) float64 { return math.Abs(float64(v.Int())) }

func length(v reflect.Value) float64 {
	if v.Kind() != reflect.String && v.Kind() != reflect.Slice {
		return 0
	}
	return float64(v.Len())
}

func count(text reflect.Value, part string) float64 {
	return float64(strings.Count(text.String(), part))
}

func rangeSize(from, to reflect.Value, stride float64) float64 {
	return math.Abs(float64(to.Int())-float64(from.Int())) / max(1, stride) * itemSize
}

// seqSize predicts the result of seq [FIRST [STRIDE]] LAST. Sprig copies each number several times to make the text.
func seqSize(args []reflect.Value) float64 {
	const copies = 4
	switch bounds := args[0]; bounds.Len() {
	case 1:
		return copies * number(bounds.Index(0)) * itemSize
	case 2:
		return copies * rangeSize(bounds.Index(0), bounds.Index(1), 1)
	case 3:
		return copies * rangeSize(bounds.Index(0), bounds.Index(2), number(bounds.Index(1)))
	}
	return 0
}

var widths = lazy.Regexp(`%[^%a-zA-Z\d]*(\d+)`)

// paddingSize adds up the widths in a format of printf. It skips a format with few verbs,
// since package fmt limits each width to a megabyte.
func paddingSize(args []reflect.Value) (size float64) {
	const fewVerbs = 16
	if count(args[0], "%") <= fewVerbs {
		return 0
	}
	for _, verb := range widths().FindAllStringSubmatch(args[0].String(), -1) {
		width, _ := strconv.ParseFloat(verb[1], 64) // it is all digits
		size += width
	}
	return size
}

// replacementSize predicts the result of regexReplaceAll. It counts the matches only if there could be too many.
func replacementSize(args []reflect.Value) float64 {
	text, replacement := args[1], args[2]
	if length(text)*length(replacement) < maxBytes {
		return 0
	}
	pattern, err := regexp.Compile(args[0].String())
	if err != nil {
		return 0 // the function reports it
	}
	enough := maxBytes/replacement.Len() + 1
	return float64(len(pattern.FindAllStringIndex(text.String(), enough))) * length(replacement)
}

// metered wraps a function so that each call first counts toward the limits.
// Over a limit it panics, which package template turns into an error.
func (b *budget) metered(function any, cost cost) any {
	plain := reflect.ValueOf(function)
	isVariadic := plain.Type().IsVariadic()
	call := plain.Call
	if isVariadic {
		call = plain.CallSlice
	}
	return reflect.MakeFunc(plain.Type(), func(args []reflect.Value) []reflect.Value {
		if err := b.charge(cost, args, isVariadic); err != nil {
			panic(err)
		}
		return call(args)
	}).Interface()
}

func (b *budget) charge(cost cost, args []reflect.Value, isVariadic bool) error {
	before := b.bytes
	for i, arg := range args {
		var err error
		switch {
		case !cost.shallow:
			err = b.spendOn(arg, 0)
		case isVariadic && i == len(args)-1:
			for j := 0; j < arg.Len() && err == nil; j++ {
				err = b.spendShallow(arg.Index(j))
			}
		default:
			err = b.spendShallow(arg)
		}
		if err != nil {
			return err
		}
	}
	steps := cost.steps
	if cost.slow {
		steps = callSteps + (b.bytes-before)/bytesPerStep
	}
	if cost.isYAML {
		steps *= yamlFactor
	}
	if err := b.step(steps); err != nil || cost.size == nil {
		return err
	}
	return b.spend(int(min(cost.size(args), maxBytes+1)))
}
