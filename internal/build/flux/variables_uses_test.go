package flux

import (
	"strings"
	"testing"
)

func TestFirstMalformed(t *testing.T) {
	for text, want := range map[string]string{
		"${A} ${B:=${C}} $${D[@]}":  "",
		"${A}\n${B[@]} ${!C}":       "${B[@]}",
		"$${A[0]} $$${B[1]}":        "${B[1]}",
		"${A:=${B}} ${OPEN\nnext }": "${OPEN",
		"${A:=${B.c}}":              "${A:=${B.c}}",
		"a ${":                      "${",
	} {
		if start, end, _ := firstMalformed(text); text[start:end] != want {
			t.Errorf("%q: got %q, want %q", text, text[start:end], want)
		}
	}
}

func TestVariableAt(t *testing.T) {
	// A | marks the cursor.
	for marked, want := range map[string]string{
		"a: ${NA|ME}":     "NAME",
		"a: |${NAME}":     "NAME",
		"a: ${NAME}|":     "NAME",
		"a: ${NAME} |":    "",
		"a: $${NA|ME}":    "",
		"a: ${A:=${B|}}":  "B",
		"a: ${A|:=x${B}}": "A",
		"a: ${OPEN|":      "",
	} {
		before, after, _ := strings.Cut(marked, "|")
		if got := variableAt(before+after, len(before)); got != want {
			t.Errorf("%q: got %q, want %q", marked, got, want)
		}
	}
}

// FuzzVariableAt checks that a variable is found under the cursor, whatever surrounds it.
func FuzzVariableAt(f *testing.F) {
	f.Add("a: ${OUTER:=", "}")
	f.Add("$$ ${", "${NEXT} ${")
	f.Fuzz(func(t *testing.T, before, after string) {
		line := before + " ${NAME}" + after
		if got := variableAt(line, len(before+" ${NA")); got != "NAME" {
			t.Errorf("%q: got %q", line, got)
		}
	})
}
