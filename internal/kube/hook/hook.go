// Package hook reads the annotations that make Helm or Argo CD create an object at a certain event or phase.
package hook

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// Annotation lists the events at which Helm creates an object.
const Annotation = "helm.sh/hook"

// The events of a first install, at which nothing is left from an earlier one.
const (
	PreInstall  = "pre-install"
	PostInstall = "post-install"
)

// Events lists the events that Helm knows.
var Events = []string{
	PreInstall, PostInstall,
	"pre-upgrade", "post-upgrade",
	"pre-delete", "post-delete",
	"pre-rollback", "post-rollback",
	"test", "test-success",
}

// Hook says when Helm creates an object.
type Hook struct {
	// Events are sorted.
	Events []string

	weight int
	name   string
}

// Of returns an object's Helm hook, or nil for an ordinary object.
func Of(o *manifest.Object) *Hook {
	listed := o.Annotation(Annotation)
	if listed == "" {
		return nil
	}
	h := &Hook{name: o.Name(), weight: weightOf(o)}
	for event := range strings.SplitSeq(listed, ",") {
		h.Events = append(h.Events, strings.ToLower(strings.TrimSpace(event)))
	}
	slices.Sort(h.Events)
	return h
}

func weightOf(o *manifest.Object) int {
	weight, _ := strconv.Atoi(o.Annotation("helm.sh/hook-weight")) // Helm treats any other text as 0
	return weight
}

// At reports whether the object is created at an event.
func (h *Hook) At(event string) bool { return h != nil && slices.Contains(h.Events, event) }

// Follows reports whether Helm creates this hook after another hook of the same event.
func (h *Hook) Follows(other *Hook) bool {
	return cmp.Or(cmp.Compare(h.weight, other.weight), cmp.Compare(h.name, other.name)) > 0
}

// String returns the events separated by commas, or "" for an ordinary object.
func (h *Hook) String() string {
	if h == nil {
		return ""
	}
	return strings.Join(h.Events, ",")
}
