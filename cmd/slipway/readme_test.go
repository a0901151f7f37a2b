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
	for _, example := range strings.Split(string(readme), "$ slipway ")[1:] {
		example, _, _ = strings.Cut(example, "```")
		args, want, _ := strings.Cut(example, "\n")
		got, _ := exec.Command("slipway", strings.Fields(args)...).CombinedOutput() // its mistake makes it exit 1
		if want == "" || string(got) != want {
			t.Errorf("slipway %s gives:\n%s", args, got)
		}
	}
}
