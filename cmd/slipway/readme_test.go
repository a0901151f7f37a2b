package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestReadmeShowsWhatItsExampleGives(t *testing.T) {
	t.Chdir("../..")
	readme, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, example := range strings.Split(string(readme), "\n$ ")[1:] {
		example, _, _ = strings.Cut(example+"\n", "```")
		command, want, _ := strings.Cut(example, "\n")
		got, _ := exec.Command("sh", "-c", command).CombinedOutput() // a mistake makes it exit 1
		if want == "" || string(got) != want {
			t.Errorf("%s gives:\n%s", command, got)
		}
	}
}
