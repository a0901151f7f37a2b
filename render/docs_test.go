package render

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// Each example of the page is a configuration, followed by the change that it makes.
func TestExamplesInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../docs/rendering.md")
	if err != nil {
		t.Fatal(err)
	}
	var cases []testCase
	examples := regexp.MustCompile("(?s)```yaml\nrender:\n(.*?)```\n\n```diff\n(.*?)```")
	for _, example := range examples.FindAllStringSubmatch(string(page), -1) {
		config := example[1]
		c := testCase{name: strings.Fields(config)[0], config: config, once: strings.Contains(config, "op: ")}
		for line := range strings.Lines(example[2]) {
			c.text += map[byte]string{' ': line[1:], '-': "«" + line[1:] + "→»", '+': "«→" + line[1:] + "»"}[line[0]]
		}
		cases = append(cases, c)
	}
	if want := strings.Count(string(page), "```yaml"); len(cases) != want {
		t.Fatalf("found %d examples of %d", len(cases), want)
	}
	check(t, cases)
}
