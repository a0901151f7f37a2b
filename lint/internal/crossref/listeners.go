package crossref

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/lint/internal/gatewayapi"
)

type listener = gatewayapi.Listener

// refusalByListeners filters a parent's listeners by one requirement after another,
// and blames the requirement that leaves none.
func (x *examination) refusalByListeners(listeners []listener, a *attachment) *problem {
	narrow := func(fits func(listener) bool) bool {
		left := slices.DeleteFunc(slices.Clone(listeners), func(l listener) bool { return !fits(l) })
		if len(left) > 0 {
			listeners = left
		}
		return len(left) > 0
	}
	isNamed := func(l listener) bool { return a.section.text == "" || gatewayapi.MayEqual(l.Name, a.section.text) }
	isOnPort := func(l listener) bool { return a.port.text == "" || gatewayapi.MayEqual(l.Port, a.port.text) }
	list := func(field func(listener) string) string { return strings.Join(distinct(listeners, field), ", ") }
	kind := x.entry.GroupKind()
	at := a.section.at
	cannot := fmt.Sprintf("no listener of %s can", a.parent())
	if a.section.text != "" {
		cannot = fmt.Sprintf("listener %q of %s cannot", a.section.text, a.parent())
	}
	whyNotFromHere := func(l listener) string { return x.whyNotAmong(l.Routes, "allowedRoutes", a) }

	switch {
	case len(listeners) == 0: // the server refuses such a parent
	case !narrow(isNamed):
		return a.checkName(distinct(listeners, func(l listener) string { return l.Name }), "listener", a.section)
	case !narrow(isOnPort):
		help := "it listens on " + list(func(l listener) string { return l.Port })
		return newProblem(missingPort, a.port.at, help, "%s be reached on port %s", cannot, a.port.text)
	case !isRoute(kind):
	case !narrow(func(l listener) bool { return l.Carries(kind) }):
		help := "it listens for " + list(func(l listener) string { return l.Protocol })
		return newProblem(notAllowed, at, help, "%s carry a route of kind %s", cannot, kind.Kind)
	case !narrow(func(l listener) bool { return l.Allows(kind) }):
		const help = "add it to allowedRoutes.kinds"
		return newProblem(notAllowed, at, help, "%s admit a route of kind %s", cannot, kind.Kind)
	case !narrow(func(l listener) bool { return l.Serves(a.hostnames) }):
		help := "it serves " + list(func(l listener) string { return l.Hostname })
		return newProblem(notAllowed, a.hostnamesAt, help, "%s serve %s", cannot, strings.Join(a.hostnames, " or "))
	case !narrow(func(l listener) bool { return whyNotFromHere(l) == "" }):
		help := whyNotFromHere(listeners[0])
		return newProblem(notAllowed, at, help, "%s admit a route from %s", cannot, x.ownNamespace())
	}
	return nil
}

func distinct(listeners []listener, field func(listener) string) (values []string) {
	for _, l := range listeners {
		if !slices.Contains(values, field(l)) {
			values = append(values, field(l))
		}
	}
	return values
}

// whyNotAmong returns help if a parent's field does not allow the examined object's namespace.
func (x *examination) whyNotAmong(allowed gatewayapi.Namespaces, field string, a *attachment) string {
	own := x.entry.ScopedNamespace()
	switch {
	case allowed.From == gatewayapi.FromNone:
		return "set its " + field + ".namespaces.from to Same, Selector or All"
	case own == "":
	case allowed.From == gatewayapi.FromSame && !gatewayapi.MayEqual(own, cmp.Or(a.namespace, own)):
		return "it admits only its own namespace: set " + field + ".namespaces.from to Selector or All"
	case allowed.From == gatewayapi.FromSelector && !x.mayBeSelected(own, &allowed.Selector):
		return field + " asks for a Namespace with the labels " + metav1.FormatLabelSelector(&allowed.Selector)
	}
	return ""
}

func (x *examination) ownNamespace() string {
	if own := x.entry.ScopedNamespace(); own != "" {
		return fmt.Sprintf("namespace %q", own)
	}
	return "any namespace"
}
