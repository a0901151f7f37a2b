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

func install(c *cli.Context) error {
	var path, usage string
	switch host := c.Args().First(); {
	case c.NArg() == 1 && host == "kustomize":
		folder, err := kustomizePlugins()
		if err != nil {
			return fmt.Errorf("%w; set it, or KUSTOMIZE_PLUGIN_HOME", err)
		}
		path = filepath.Join(folder, "slipway.dev", "v1", "slipway", executable("Slipway"))
		usage = "list a Slipway configuration under transformers, and run: kustomize build --enable-alpha-plugins"
	case c.NArg() == 1 && host == "helm":
		folder, err := helmPlugins()
		if err != nil {
			return fmt.Errorf("%w; set it, or HELM_PLUGINS", err)
		}
		path = filepath.Join(folder, "slipway", executable("slipway"))
		usage = "run: helm template CHART --post-renderer slipway --post-renderer-args=--report-file=findings.txt"
	default:
		return errors.New("name what to install for: slipway install kustomize, or slipway install helm")
	}
	err := link(path)
	if err == nil && c.Args().First() == "helm" {
		err = os.WriteFile(filepath.Join(filepath.Dir(path), "plugin.yaml"), fmt.Appendf(nil, helmPlugin, filepath.Base(path)), 0o644)
	}
	if err != nil {
		return fmt.Errorf("cannot install: %w", err)
	}
	_, err = fmt.Fprintf(c.App.Writer, "installed %s\n%s\n", path, usage)
	return err
}

// kustomizePlugins is the first of kustomize's own choices that exists, or else the usual one.
func kustomizePlugins() (string, error) {
	if chosen := os.Getenv("KUSTOMIZE_PLUGIN_HOME"); chosen != "" {
		return chosen, nil
	}
	var choices []string
	if config := os.Getenv("XDG_CONFIG_HOME"); config != "" {
		choices = append(choices, filepath.Join(config, "kustomize", "plugin"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		choices = append(choices, filepath.Join(home, ".config", "kustomize", "plugin"), filepath.Join(home, "kustomize", "plugin"))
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
	data := map[string]string{"darwin": filepath.Join(home, "Library"), "windows": os.Getenv("APPDATA")}[runtime.GOOS]
	return filepath.Join(cmp.Or(data, filepath.Join(home, ".local", "share")), "helm", "plugins"), err
}

func executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

// link installs this binary at path. It makes a link, so that upgrades take effect there, but copies the file on Windows.
func link(path string) error {
	self, err := os.Executable()
	if err != nil || sameFile(self, path) {
		return err
	}
	// A package manager keeps a link on PATH, and moves the file with each version.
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
