package classic

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/podsecurity"
)

// These types have what admission reads of a policy. They are the same in all versions.

type policySpec struct {
	Rules                            []ruleSpec `json:"rules"`
	Admission                        *bool      `json:"admission"`
	ApplyRules                       string     `json:"applyRules"`
	FailurePolicy                    string     `json:"failurePolicy"`
	ValidationFailureAction          action     `json:"validationFailureAction"`
	ValidationFailureActionOverrides []override `json:"validationFailureActionOverrides"`
	WebhookConfiguration             struct {
		FailurePolicy   string                        `json:"failurePolicy"`
		MatchConditions []registration.MatchCondition `json:"matchConditions"`
	} `json:"webhookConfiguration"`
}

func (s *policySpec) ignoresErrors() bool {
	return cmp.Or(s.WebhookConfiguration.FailurePolicy, s.FailurePolicy) == string(registration.Ignore)
}

type ruleSpec struct {
	Name             string                        `json:"name"`
	Match            block                         `json:"match"`
	Exclude          block                         `json:"exclude"`
	Context          unread                        `json:"context"`
	Preconditions    unread                        `json:"preconditions"`
	CELPreconditions []registration.MatchCondition `json:"celPreconditions"`
	Validate         validation                    `json:"validate"`
	Mutate           mutation                      `json:"mutate"`
	Generate         unread                        `json:"generate"`
	VerifyImages     []imageCheck                  `json:"verifyImages"`

	// A generated rule has the name of the rule that it comes from, and the only kinds that it is run on.
	origin      string
	controllers kinds
}

type validation struct {
	Message                 string     `json:"message"`
	FailureAction           action     `json:"failureAction"`
	FailureActionOverrides  []override `json:"failureActionOverrides"`
	AllowExistingViolations *bool      `json:"allowExistingViolations"`

	Pattern     any               `json:"pattern"`
	AnyPattern  []any             `json:"anyPattern"`
	PodSecurity *podsecurity.Rule `json:"podSecurity"`
	CEL         celSpec           `json:"cel"`
	// An empty deny refuses everything.
	Deny      *struct{} `json:"deny"`
	ForEach   unread    `json:"foreach"`
	Assert    unread    `json:"assert"`
	Manifests unread    `json:"manifests"`
}

type celSpec struct {
	Variables   []registration.Variable   `json:"variables"`
	Expressions []registration.Validation `json:"expressions"`
	ParamKind   *registration.ParamKind   `json:"paramKind"`
	ParamRef    *registration.ParamRef    `json:"paramRef"`
}

type imageCheck struct {
	MutateDigest *bool `json:"mutateDigest"`
}

func (c imageCheck) addsDigest() bool { return c.MutateDigest == nil || *c.MutateDigest }

// unread is a field of which it only matters whether it holds anything.
type unread bool

// UnmarshalJSON implements json.Unmarshaler.
func (u *unread) UnmarshalJSON(text []byte) error {
	*u = unread(!slices.Contains([]string{"null", `""`, "{}", "[]"}, string(text)))
	return nil
}

// decodeSpec fills in all that it can, even if it fails.
func decodeSpec[T any](o *manifest.Object, spec *T) error {
	if o.Get("spec") == nil {
		return nil
	}
	err := kubejson.Unmarshal(yamlnode.AppendJSON(nil, o.Get("spec")), spec)
	if mismatch := new(json.UnmarshalTypeError); errors.As(err, &mismatch) {
		key := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
		return fmt.Errorf("its field %q has the wrong type", cmp.Or(key, "spec"))
	}
	return err
}

// asJSON gives a part of a spec as a text to search.
func asJSON[T any](part T) string {
	text, _ := json.Marshal(part) // it was decoded from JSON
	return string(text)
}
