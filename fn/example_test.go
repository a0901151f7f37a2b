package fn_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/kio"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/render"
)

func ExampleProcessor() {
	const list = `apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: settings
  date: {}
`
	processor := fn.Processor{Config: &fn.Config{Render: render.Config{Namespace: "prod"}}}
	err := framework.Execute(processor, &kio.ByteReadWriter{Reader: strings.NewReader(list), Writer: os.Stdout})
	fmt.Println(err != nil)
	// Output:
	// apiVersion: config.kubernetes.io/v1
	// kind: ResourceList
	// items:
	// - apiVersion: v1
	//   kind: ConfigMap
	//   metadata:
	//     name: settings
	//     namespace: prod
	//   date: {}
	// results:
	// - message: unknown field "date"; did you mean "data"?
	//   severity: error
	//   resourceRef:
	//     apiVersion: v1
	//     kind: ConfigMap
	//     name: settings
	//     namespace: prod
	//   field:
	//     path: date
	//   tags:
	//     rule: schema/unknown-field
	// true
}

func ExampleLint() {
	const manifest = "{apiVersion: v1, kind: Namespace, metadata: {name: Prod}}"
	report, err := fn.Lint(&fn.Config{}, fn.Request{Stdin: strings.NewReader(manifest)})
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Findings[0].Rule, report.Findings[0].Field)
	// Output: server/invalid metadata.name
}

// A workspace can judge text that is not saved yet. It builds again only what that text changes.
func ExampleWorkspace() {
	workspace := fn.NewWorkspace(&fn.Config{}, fn.Request{Paths: []string{"namespace.yaml"}})
	for _, name := range []string{"Prod", "prod"} {
		text := []byte("{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}")
		report, err := workspace.With(map[string][]byte{"namespace.yaml": text}).Lint(context.Background())
		if err != nil {
			panic(err)
		}
		fmt.Println(name, report.Summary.Errors)
	}
	// Output:
	// Prod 1
	// prod 0
}
