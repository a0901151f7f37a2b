// Package karmada checks Karmada's Cluster as its aggregated API server does.
package karmada

import (
	_ "embed"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/shape"
)

var invalid = &finding.Rule{
	Name: "karmada/invalid", Severity: finding.Error,
	Reason: "Karmada refuses a Cluster whose name, sync mode, endpoint, secret references, proxy, zones, taints " +
		"or resource models are invalid.",
	Remedy: "Correct the field as the message says.",
}

//go:embed cluster.yaml
var clusterSchema string

// Family checks Karmada's Clusters.
var Family = check.Family{Rules: []*finding.Rule{invalid}, CRDs: clusterSchema, Check: checkCluster}

type clusterSpec struct {
	SyncMode              string                  `json:"syncMode"`
	APIEndpoint           string                  `json:"apiEndpoint"`
	SecretRef             *corev1.SecretReference `json:"secretRef"`
	ImpersonatorSecretRef *corev1.SecretReference `json:"impersonatorSecretRef"`
	ProxyURL              string                  `json:"proxyURL"`
	Provider              string                  `json:"provider"`
	Region                string                  `json:"region"`
	Zone                  string                  `json:"zone"`
	Zones                 []string                `json:"zones"`
	Taints                []corev1.Taint          `json:"taints"`
	ResourceModels        []model                 `json:"resourceModels"`
}

func checkCluster(s *check.Subject) {
	if !s.Is("cluster.karmada.io", "Cluster") {
		return
	}
	var spec clusterSpec
	for _, fault := range yamlnode.Decode(s.Get("spec"), &spec) {
		if !fault.Unknown { // the schema knows more fields than the rules need
			shape.Report(s, fault)
		}
	}
	errs := spec.validate(field.NewPath("spec"))
	if s.Name() != "" {
		errs = append(errs, validateName(s.Name(), field.NewPath("metadata", "name"))...)
	}
	if s.Previous() != nil {
		uid := yamlnode.TextAt(s.Node, "metadata", "uid")
		old := yamlnode.TextAt(s.Previous().Node, "metadata", "uid")
		if uid != "" && old != "" && uid != old {
			errs = append(errs, field.Invalid(field.NewPath("metadata", "uid"), uid, "field is immutable"))
		}
	}
	s.ReportErrors(invalid, errs)
}

// invalidIf returns an error for each of a validator's complaints about a value.
func invalidIf(path *field.Path, value string, complaints []string) (errs field.ErrorList) {
	for _, complaint := range complaints {
		errs = append(errs, field.Invalid(path, value, complaint))
	}
	return errs
}

const maxNameLength = 48

func validateName(name string, path *field.Path) field.ErrorList {
	if len(name) > maxNameLength {
		return invalidIf(path, name, []string{validation.MaxLenError(maxNameLength)})
	}
	return invalidIf(path, name, validation.IsDNS1123Label(name))
}

func (spec *clusterSpec) validate(path *field.Path) (errs field.ErrorList) {
	if modes := []string{"Push", "Pull"}; spec.SyncMode == "" {
		errs = append(errs, field.Required(path.Child("syncMode"), "Push or Pull"))
	} else if !slices.Contains(modes, spec.SyncMode) {
		errs = append(errs, field.NotSupported(path.Child("syncMode"), spec.SyncMode, modes))
	}
	// A URL may hold a password, so neither of these errors repeats it.
	if spec.APIEndpoint != "" && !isEndpoint(spec.APIEndpoint) {
		const detail = "must be a URL such as https://host:6443, without user, query or fragment"
		errs = append(errs, field.Invalid(path.Child("apiEndpoint"), field.OmitValueType{}, detail))
	}
	if spec.ProxyURL != "" && !isProxyURL(spec.ProxyURL) {
		const detail = "must be an http, https or socks5 URL"
		errs = append(errs, field.Invalid(path.Child("proxyURL"), field.OmitValueType{}, detail))
	}
	return slices.Concat(errs,
		validateSecret(spec.SecretRef, path.Child("secretRef")),
		validateSecret(spec.ImpersonatorSecretRef, path.Child("impersonatorSecretRef")),
		spec.validateTopology(path),
		validateTaints(spec.Taints, path.Child("taints")),
		validateModels(spec.ResourceModels, path.Child("resourceModels")))
}

func isEndpoint(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && u.User == nil && u.RawQuery == "" && u.Fragment == ""
}

func isProxyURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && slices.Contains([]string{"http", "https", "socks5"}, u.Scheme)
}

func validateSecret(ref *corev1.SecretReference, path *field.Path) (errs field.ErrorList) {
	if ref != nil && ref.Namespace == "" {
		errs = append(errs, field.Required(path.Child("namespace"), ""))
	}
	if ref != nil && ref.Name == "" {
		errs = append(errs, field.Required(path.Child("name"), ""))
	}
	return errs
}

func validateLabelValue(value string, path *field.Path) field.ErrorList {
	return invalidIf(path, value, content.IsLabelValue(value))
}

func (spec *clusterSpec) validateTopology(path *field.Path) field.ErrorList {
	errs := slices.Concat(
		validateLabelValue(spec.Provider, path.Child("provider")),
		validateLabelValue(spec.Region, path.Child("region")),
		validateLabelValue(spec.Zone, path.Child("zone")))
	for i, zone := range spec.Zones {
		errs = append(errs, validateLabelValue(zone, path.Child("zones").Index(i))...)
	}
	if spec.Zone != "" && len(spec.Zones) > 0 {
		errs = append(errs, field.Forbidden(path.Child("zone"), "may not be set together with zones"))
	}
	return errs
}

func validateTaints(taints []corev1.Taint, path *field.Path) (errs field.ErrorList) {
	effects := []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute}
	for i, taint := range taints {
		at := path.Index(i)
		errs = append(errs, metavalidation.ValidateLabelName(taint.Key, at.Child("key"))...)
		errs = append(errs, validateLabelValue(taint.Value, at.Child("value"))...)
		if !slices.Contains(effects, taint.Effect) {
			errs = append(errs, field.NotSupported(at.Child("effect"), taint.Effect, effects))
		}
		if slices.ContainsFunc(taints[:i], func(earlier corev1.Taint) bool { return earlier.MatchTaint(&taint) }) {
			errs = append(errs, &field.Error{
				Type:   field.ErrorTypeDuplicate,
				Field:  at.String(),
				Detail: "taints must be unique by key and effect",
			})
		}
	}
	return errs
}
