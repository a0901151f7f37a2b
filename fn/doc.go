// Package fn runs Slipway's pipeline. The command line, the KRM function and the language server all go through it:
//
//	load, units, render, explore, lint, settle, fix
//
// Each stage returns a value, which this package hands to the next. Package lint/report writes the result.
//
// The entry points are:
//
//   - [Lint] checks some paths in one call.
//   - A [Workspace] is a [Config] and a [Request] on one state of the files. Its methods are Slipway's commands.
//   - A [Call] is what kustomize or kpt sends to a KRM function. A [Processor] runs one within kyaml's framework.
//   - A [Project] is a folder that is open in an editor. Its [Analysis] answers the editor's requests.
//
// To follow a run through the code, start at pipeline.go.
package fn
