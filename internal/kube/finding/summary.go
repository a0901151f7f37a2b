package finding

// Summary counts what was checked and what was not.
type Summary struct {
	Objects           int    `json:"objects"`
	Errors            int    `json:"errors"`
	Warnings          int    `json:"warnings"`
	Unchecked         int    `json:"unchecked"`
	KubernetesVersion string `json:"kubernetesVersion"`
	// Skipped counts the objects of skipped kinds, and the objects that Argo CD is told to skip.
	Skipped int `json:"skipped,omitempty"`
	// PassedOver counts the files in a folder that contain no manifests.
	PassedOver int `json:"passedOver,omitempty"`
	// UnjudgedValues counts placeholders and encrypted values.
	UnjudgedValues int `json:"unjudgedValues,omitempty"`
	// StructureOnly counts the objects that were checked against the catalog, which has no CEL rules.
	StructureOnly int `json:"structureOnly,omitempty"`
	// Old counts the findings that were left out because the base revision has them too.
	Old int `json:"old,omitempty"`
	// Fixable counts the findings that have a Fix, and Fixed the findings whose fix was applied.
	Fixable int `json:"fixable,omitempty"`
	Fixed   int `json:"fixed,omitempty"`
	// MayBeFixable counts the findings whose fix works for the given paths,
	// but was not tried on the rest of the checkout.
	MayBeFixable int `json:"mayBeFixable,omitempty"`
	// Explored is nil unless the run explores charts.
	Explored *Exploration `json:"explored,omitempty"`
}
