// Command generate writes schemas/data from the Kubernetes modules. It takes
// the versions in data/releases.txt, and adds the one that go.mod requires.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
)

const kubernetes = "k8s.io/kubernetes"

// checkout is the downloaded source of one Kubernetes version.
type checkout struct {
	tag   string
	minor int
	dir   string
}

func main() {
	tags := withLinked(strings.Fields(string(must(os.ReadFile("data/releases.txt")))))
	var checkouts []checkout
	for _, tag := range tags {
		checkouts = append(checkouts, checkout{tag, minorOf(tag), download(kubernetes, tag)})
	}
	definitions, byKind := definitionTable(checkouts)
	write("data/releases.txt", tags)
	write("data/definitions.tsv", definitions)
	write("data/resources.tsv", resourceTable(checkouts, byKind))
}

func withLinked(tags []string) []string {
	linked := strings.TrimSpace(string(goCommand("list", "-m", "-f", "{{.Version}}", kubernetes)))
	tags = slices.DeleteFunc(tags, func(tag string) bool { return minorOf(tag) >= minorOf(linked) })
	if last := tags[len(tags)-1]; minorOf(last)+1 != minorOf(linked) {
		log.Fatalf("list the releases between %s and %s in schemas/data/releases.txt", last, linked)
	}
	return append(tags, linked)
}

func minorOf(tag string) int { return int(version.MustParse(tag).Minor()) }

// download returns a module's folder. It runs outside the workspace, whose replacements would override the version.
func download(module, tag string) string {
	command := exec.Command("go", "mod", "download", "-json", module+"@"+tag)
	command.Dir = os.TempDir()
	command.Stderr = os.Stderr
	var found struct{ Dir, Error string }
	out, _ := command.Output() // a failure is described in the JSON
	if err := json.Unmarshal(out, &found); err != nil || found.Error != "" {
		log.Fatalf("cannot download %s@%s: %s %v", module, tag, found.Error, err)
	}
	return found.Dir
}

func goCommand(args ...string) []byte {
	command := exec.Command("go", args...)
	command.Stderr = os.Stderr
	return must(command.Output())
}

func readJSON[T any](path string) (value T) {
	if err := json.Unmarshal(must(os.ReadFile(path)), &value); err != nil {
		log.Fatalf("%s: %v", path, err)
	}
	return value
}

func write(path string, lines []string) {
	if err := os.WriteFile(path, fmt.Appendln(nil, strings.Join(lines, "\n")), 0o644); err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
