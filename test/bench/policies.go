//go:build bench && unix

package main

import (
	_ "embed"
	"errors"
	"os"
	"strings"
)

//go:embed testdata/policies.yaml
var policies string

const (
	policingName = "Lint objects under 10 Kyverno policies"
	policiesFile = "policies.yaml"
)

// policing times a workload in which one service in five has an image that a policy refuses.
func policing() error {
	if !strings.Contains(policingName, *only) {
		return nil
	}
	objects := scaled(100)
	var text strings.Builder
	for i := range objects / objectsPerApp {
		service := numbered(app, i)
		if i%5 == 0 {
			service = strings.Replace(service, "depot:1.4.2", "depot:latest", 1)
		}
		text.WriteString("---\n" + service)
	}
	if err := errors.Join(
		os.RemoveAll(input),
		os.WriteFile(input, []byte(text.String()), 0o666),
		os.WriteFile(policiesFile, []byte(policies), 0o666),
	); err != nil {
		return err
	}
	ours := slipway("lint --namespace default --existing " + policiesFile + " " + input)
	peer := []string{"kyverno", "apply", policiesFile, "--resource", "-"}
	return compare(policingName, objects, ours, "kyverno apply", peer, faulty)
}
