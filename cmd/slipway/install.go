package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/urfave/cli/v2"
)

// helmPlugin is the plugin.yaml that makes Slipway a post-renderer of Helm. Its %s is the binary's name.
const helmPlugin = `apiVersion: v1
name: slipway
version: 1.0.0
type: postrenderer/v1
runtime: subprocess
runtimeConfig:
  platformCommand:
  - command: ${HELM_PLUGIN_DIR}/%s
    args: [render]
`

// install registers this binary as a plugin of kustomize or Helm, and says how to use it.
func install(c *cli.Context) error {
	var path, usage string
	var err error
	switch host := c.Args().First(); {
	case c.NArg() == 1 && host == "kustomize":
		path, err = installForKustomize()
		usage = "list a Slipway configuration under transformers, and run: kustomize build --enable-alpha-plugins"
	case c.NArg() == 1 && host == "helm":
		path, err = installForHelm()
		usage = "run: helm template CHART --post-renderer slipway --post-renderer-args=--report-file=findings.txt"
	default:
		err = errors.New("name what to install for: slipway install kustomize, or slipway install helm")
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.App.Writer, "installed %s\n%s\n", path, usage)
	return err
}

// installForKustomize puts the binary where kustomize looks for the exec plugin of the kind slipway.dev/v1 Slipway.
func installForKustomize() (path string, _ error) {
	folder, err := kustomizePlugins()
	if err != nil {
		return "", fmt.Errorf("%w; set it, or KUSTOMIZE_PLUGIN_HOME", err)
	}
	path = filepath.Join(folder, "slipway.dev", "v1", "slipway", executable("Slipway"))
	if err := link(path); err != nil {
		return "", fmt.Errorf("cannot install: %w", err)
	}
	return path, nil
}

// installForHelm puts the binary into a plugin folder of Helm, with the plugin.yaml that describes it.
func installForHelm() (path string, _ error) {
	folder, err := helmPlugins()
	if err != nil {
		return "", fmt.Errorf("%w; set it, or HELM_PLUGINS", err)
	}
	binary := executable("slipway")
	path = filepath.Join(folder, "slipway", binary)
	err = link(path)
	if err == nil {
		description := fmt.Appendf(nil, helmPlugin, binary)
		err = os.WriteFile(filepath.Join(folder, "slipway", "plugin.yaml"), description, 0o644)
	}
	if err != nil {
		return "", fmt.Errorf("cannot install: %w", err)
	}
	return path, nil
}

// kustomizePlugins returns the folder in which kustomize looks for plugins.
// That is the first of its candidates that exists, or else the first candidate.
func kustomizePlugins() (string, error) {
	if chosen := os.Getenv("KUSTOMIZE_PLUGIN_HOME"); chosen != "" {
		return chosen, nil
	}
	var choices []string
	if config := os.Getenv("XDG_CONFIG_HOME"); config != "" {
		choices = append(choices, filepath.Join(config, "kustomize", "plugin"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		choices = append(choices,
			filepath.Join(home, ".config", "kustomize", "plugin"),
			filepath.Join(home, "kustomize", "plugin"),
		)
	} else if choices == nil {
		return "", err
	}
	for _, folder := range choices {
		if _, err := os.Stat(folder); err == nil {
			return folder, nil
		}
	}
	return choices[0], nil
}

// helmPlugins returns the folder in which Helm looks for plugins.
func helmPlugins() (string, error) {
	if chosen := filepath.SplitList(os.Getenv("HELM_PLUGINS")); len(chosen) > 0 {
		return chosen[0], nil
	}
	if chosen := os.Getenv("HELM_DATA_HOME"); chosen != "" {
		return filepath.Join(chosen, "plugins"), nil
	}
	if data := os.Getenv("XDG_DATA_HOME"); data != "" {
		return filepath.Join(data, "helm", "plugins"), nil
	}
	home, err := os.UserHomeDir()
	data := filepath.Join(home, ".local", "share")
	switch runtime.GOOS {
	case "darwin":
		data = filepath.Join(home, "Library")
	case "windows":
		data = cmp.Or(os.Getenv("APPDATA"), data)
	}
	return filepath.Join(data, "helm", "plugins"), err
}

// executable adds the extension that a program needs on this system.
func executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

// link installs this binary at path. It makes a symbolic link, so that an upgrade takes effect there too.
// On Windows it copies the file.
func link(path string) error {
	self, err := os.Executable()
	if err != nil || sameFile(self, path) {
		return err
	}
	// Prefer the name on PATH. A package manager keeps a link there, and moves the file with each version.
	if called, err := exec.LookPath(os.Args[0]); err == nil && filepath.IsAbs(called) && sameFile(self, called) {
		self = called
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if runtime.GOOS != "windows" {
		return os.Symlink(self, path)
	}
	content, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o755)
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
