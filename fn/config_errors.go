package fn

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// ConfigError is a fault in a configuration file.
type ConfigError struct {
	finding.FileRange
	// Message does not include the file and the line.
	Message string
	cause   error
}

func (e *ConfigError) Error() string { return e.cause.Error() }

func (e *ConfigError) Unwrap() error { return e.cause }

// ConfigErrors lists the ConfigErrors that an error consists of.
func ConfigErrors(err error) (faults []*ConfigError) {
	if joined, isJoined := err.(interface{ Unwrap() []error }); isJoined {
		for _, part := range joined.Unwrap() {
			faults = append(faults, ConfigErrors(part)...)
		}
	} else if fault, isFault := errors.AsType[*ConfigError](err); isFault {
		faults = append(faults, fault)
	}
	return faults
}

// errorOf turns a finding about the configuration into the error that ends the run.
func errorOf(f finding.Finding) error {
	at := f.NodeLocation()
	where := fmt.Sprintf("%s:%d:%d", at.File, at.Span.Line, at.Span.Column)
	// Kustomize hands its plugin a temporary copy of the configuration, whose name would mean nothing to the user.
	if at.File == files.Stdin || strings.HasPrefix(filepath.Base(at.File), "kust-plugin-config-") {
		where = "functionConfig"
	}
	message := strings.TrimSuffix(f.Message()+"; "+f.Help(), "; ")
	if f.Field() != "" {
		message = f.Field() + ": " + message
	}
	return &ConfigError{
		FileRange: startOf(at.Location),
		Message:   message,
		cause:     errors.New(where + ": " + message),
	}
}

// startOf returns the empty range at the start of a location.
func startOf(location finding.Location) finding.FileRange {
	start := yamlnode.Position{Line: location.Span.Line, Column: location.Span.Column}
	return finding.FileRange{File: location.File, Range: finding.Range{Start: start, End: start}}
}

// inFile attributes an error to a file, unless it has a location already.
func inFile(file string, err error) error {
	if len(ConfigErrors(err)) > 0 {
		return err
	}
	return &ConfigError{FileRange: finding.FileRange{File: file}, Message: err.Error(), cause: err}
}

// errorAt locates an error at a setting, or at the nearest parent of it that the file has.
func (c *Config) errorAt(setting string, err error) error {
	node, _ := yamlnode.Follow(c.origin.Node, setting)
	location := c.origin.Location(c.origin.Steps(node))
	return &ConfigError{FileRange: startOf(location), Message: err.Error(), cause: err}
}

// settingErrors locates each line of the linter's error at the setting that it is about, if there is a file.
func (c *Config) settingErrors(err error) error {
	if err == nil || c.origin == nil {
		return err
	}
	var faults []error
	for line := range strings.SplitSeq(err.Error(), "\n") {
		message, _, _ := strings.Cut(line, "; ")
		faults = append(faults, c.errorAt(c.settingIn("lint", message), errors.New(line)))
	}
	return errors.Join(faults...)
}

// atNamedSetting locates the error of a run, if it starts with the name of a setting that the file has.
func (c *Config) atNamedSetting(err error) error {
	if err == nil || c.origin == nil {
		return err
	}
	name, _, _ := strings.Cut(err.Error(), ": ")
	if yamlnode.Get(c.origin.Node, "lint", name) == nil {
		return err
	}
	return c.errorAt("lint."+name, err)
}
