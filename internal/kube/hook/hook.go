// Package hook reads the annotations by which Helm makes an object at some event, apart from the rest of its release.
package hook

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// Annotation lists an object's events.
const Annotation = "helm.sh/hook"

// The events of a first install, at which nothing is left from an earlier one.
const (
	PreInstall  = "pre-install"
	PostInstall = "post-install"
)

// Events are those that Helm knows.
var Events = []string{
	PreInstall, PostInstall, "pre-upgrade", "post-upgrade", "pre-delete", "post-delete", "pre-rollback", "post-rollback", "test", "test-success",
}

// Hook says when Helm makes an object.
type Hook struct {
	// Events are sorted.
	Events []string

	weight int
	name   string
}

// Of is nil for an ordinary object.
func Of(o *manifest.Object) *Hook {
	listed := o.Annotation(Annotation)
	if listed == "" {
		return nil
	}
	h := &Hook{name: o.Name()}
	h.weight, _ = strconv.Atoi(o.Annotation("helm.sh/hook-weight")) // Helm takes any other text for 0
	for event := range strings.SplitSeq(listed, ",") {
		h.Events = append(h.Events, strings.ToLower(strings.TrimSpace(event)))
	}
	slices.Sort(h.Events)
	return h
}

// At reports whether the object is made at an event.
func (h *Hook) At(event string) bool { return h != nil && slices.Contains(h.Events, event) }

// Follows reports whether Helm makes this hook after another one of the same event.
func (h *Hook) Follows(other *Hook) bool {
	return cmp.Or(cmp.Compare(h.weight, other.weight), cmp.Compare(h.name, other.name)) > 0
}

// String is the events, and is empty for an ordinary object.
func (h *Hook) String() string {
	if h == nil {
		return ""
	}
	return strings.Join(h.Events, ",")
}
