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

// These types have the fields of a policy that admission reads. They are the same in all API versions.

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
	Context          presence                      `json:"context"`
	Preconditions    presence                      `json:"preconditions"`
	CELPreconditions []registration.MatchCondition `json:"celPreconditions"`
	Validate         validation                    `json:"validate"`
	Mutate           mutation                      `json:"mutate"`
	Generate         presence                      `json:"generate"`
	VerifyImages     []imageCheck                  `json:"verifyImages"`

	// origin is set for a generated rule, to the name of the rule that it comes from.
	origin string
	// controllers is set for a generated rule, to the only kinds that it is run on.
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
	ForEach   presence  `json:"foreach"`
	Assert    presence  `json:"assert"`
	Manifests presence  `json:"manifests"`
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

// presence decodes any field to whether it holds anything. Its content is not needed.
type presence bool

// UnmarshalJSON implements json.Unmarshaler.
func (p *presence) UnmarshalJSON(text []byte) error {
	*p = presence(!slices.Contains([]string{"null", `""`, "{}", "[]"}, string(text)))
	return nil
}

// decodeSpec decodes an object's spec. Even if it fails, it fills in all that it can.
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

// asJSON returns a part of a spec as a text that can be searched.
func asJSON[T any](part T) string {
	text, _ := json.Marshal(part) // it was decoded from JSON
	return string(text)
}
