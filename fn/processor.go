package fn

import (
	"bytes"
	"cmp"
	"context"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/kio"
)

// Processor embeds Slipway in a function that is built on kyaml's framework.
// It renders and lints a ResourceList's items, and adds its findings to the results.
type Processor struct {
	// Config is used if the ResourceList has no functionConfig. Nil means the defaults.
	Config *Config
}

var _ framework.ResourceListProcessor = Processor{}

// Process implements framework.ResourceListProcessor. If the findings fail the run, it returns them as its error.
func (p Processor) Process(list *framework.ResourceList) error {
	var text bytes.Buffer
	writer := kio.ByteWriter{
		Writer:                &text,
		KeepReaderAnnotations: true,
		FunctionConfig:        list.FunctionConfig,
		WrappingAPIVersion:    kio.ResourceListAPIVersion,
		WrappingKind:          kio.ResourceListKind,
	}
	if err := writer.Write(list.Items); err != nil {
		return err
	}
	ctx := context.Background() // kyaml's interface has none
	call, err := ReadCall(ctx, Request{Stdin: &text})
	if err != nil {
		return err
	}
	config, err := call.Config()
	if err != nil {
		return err
	}
	rendered, err := call.Render(ctx, cmp.Or(config, p.Config, &Config{}))
	if err != nil {
		return err
	}
	if err := rendered.WriteText(&text); err != nil {
		return err
	}
	output := kio.ByteReader{Reader: &text, OmitReaderAnnotations: true}
	if list.Items, err = output.Read(); err != nil {
		return err
	}
	results := resultsOf(rendered.Report.Findings)
	for _, result := range results { // these are positions in text that the caller never saw
		delete(result.Tags, "line")
		delete(result.Tags, "column")
	}
	list.Results = append(list.Results, results...)
	if rendered.Report.Failed {
		return results
	}
	return nil
}
