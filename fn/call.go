package fn

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint"
)

// Call is what a host, such as kustomize or kpt, sends to the function: a ResourceList, or a bare stream of manifests.
type Call struct {
	workspace *Workspace
	input     *input
	// list is nil for a bare stream.
	list *manifest.Parsed
}

// ReadCall reads a call from the request's Stdin.
func ReadCall(ctx context.Context, request Request) (*Call, error) {
	request.Paths = nil
	w := NewWorkspace(&Config{}, request) // the configuration may be in the call
	in, err := w.readUnits(ctx, toEdit)
	if err != nil {
		return nil, err
	}
	return &Call{workspace: w, input: in, list: resourceListIn(in.units[0].Documents())}, nil
}

// IsResourceList reports whether the host expects a ResourceList back.
func (c *Call) IsResourceList() bool { return c.list != nil }

// IsEmpty reports whether the host sent nothing but white space.
func (c *Call) IsEmpty() bool { return len(bytes.TrimSpace(c.text())) == 0 }

func (c *Call) text() []byte { return c.input.units[0].Sources[0].Text }

// resourceListIn returns the batch's first document that is not empty, if that is meant as a ResourceList.
func resourceListIn(batch *manifest.Batch) *manifest.Parsed {
	for i := range batch.Documents {
		tree := batch.Keep(i)
		looksLikeOne := yamlnode.TextAt(tree.Root, "kind") == "ResourceList" && yamlnode.Get(tree.Root, "items") != nil
		if looksLikeOne || host.IsResourceList(tree.Root) {
			return tree
		}
		if !isBlank(tree) {
			break
		}
	}
	return nil
}

func isBlank(tree *manifest.Parsed) bool { return tree.Root == nil && len(tree.Findings) == 0 }

// Config decodes a ResourceList's functionConfig. It is nil if there is none, or only an empty ConfigMap.
func (c *Call) Config() (*Config, error) {
	list := c.list
	if list == nil {
		return nil, nil
	}
	if err := checkWrapper(list); err != nil {
		return nil, err
	}
	node := yamlnode.Get(list.Root, "functionConfig")
	if yamlnode.IsNull(node) {
		return nil, nil
	}
	config, err := decodeConfig(&manifest.Object{Node: node, Tree: list.Tree})
	if err == nil && yamlnode.TextAt(node, "kind") == "ConfigMap" && yamlnode.IsEmpty(yamlnode.Get(node, "data")) {
		return nil, nil
	}
	return config, err
}

// checkWrapper refuses a ResourceList whose items or settings would go unread.
// It accepts an unknown key that is not a typo, since a later host may add one.
func checkWrapper(list *manifest.Parsed) error {
	if !host.IsResourceList(list.Root) {
		return errors.New("a ResourceList needs apiVersion: config.kubernetes.io/v1")
	}
	if items := yamlnode.Get(list.Root, "items"); !yamlnode.IsNull(items) && !yamlnode.IsList(items) {
		return errors.New("the ResourceList's items are not a list")
	}
	for _, key := range yamlnode.Keys(list.Root) {
		if hint := suggest.Hint(key, []string{"items", "functionConfig"}); hint != "" {
			return fmt.Errorf("unknown field %q in the ResourceList%s", key, hint)
		}
	}
	return nil
}

// isValidator reports whether kustomize runs the function as a validator. Kustomize accepts no objects back
// from a validator, whereas kpt would take an empty output as an order to delete the package.
func isValidator(config *Config, batch *manifest.Batch) bool {
	return config.KustomizeValidator && slices.ContainsFunc(batch.Objects(), func(o *manifest.Object) bool {
		return host.IsInKustomize(o.Node)
	})
}

// Render runs the pipeline on what the host sent.
func (c *Call) Render(ctx context.Context, config *Config) (*Rendered, error) {
	if err := c.workspace.readContext(ctx, c.input, config); err != nil {
		return nil, err
	}
	return c.input.render(ctx, config)
}

// Respond runs the pipeline on a ResourceList, and returns the ResourceList to write.
// That has all the items, whatever the findings are.
func (c *Call) Respond(ctx context.Context, config *Config) (*lint.Report, []byte, error) {
	if c.list == nil {
		return nil, nil, errors.New("the input is not a ResourceList")
	}
	batch := c.input.units[0].Documents()
	for i, document := range batch.Documents {
		if document != c.list.Document && !isBlank(batch.Keep(i)) {
			return nil, nil, errors.New("another document follows the ResourceList; make its objects items of the list")
		}
	}
	rendered, err := c.Render(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	results := resultsOf(rendered.Report.Findings)
	text, err := withResults(yamltext.Join(rendered.pieces), results, rendered.validator)
	return rendered.Report, text, err
}

// Refuse returns the ResourceList as it came, with a result for each line of the cause.
func (c *Call) Refuse(cause error) []byte {
	if c.list == nil {
		return c.text()
	}
	var results framework.Results
	for line := range strings.SplitSeq(cause.Error(), "\n") {
		results = append(results, &framework.Result{Severity: framework.Error, Message: asText(line)})
	}
	text, _ := withResults(c.text(), results, false) // if the results cannot be added, the items still go back
	return text
}
