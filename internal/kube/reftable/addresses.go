package reftable

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// AddressHint is in the text of each object that has an address with a namespace.
const AddressHint = ".svc"

// Address is where a value says that a Service is reached.
type Address struct {
	// Namespace is empty for a bare host name, and Port where none is given.
	Service, Namespace, Port string
	Node                     *yaml.Node
	// From and To are its place in the node's text.
	From, To int
}

// Addresses lists each NAME.NAMESPACE.svc[:PORT] in an object's flags, variables, data and custom fields.
func (s Search) Addresses(object *manifest.Object, templates []pods.Template) (all []Address) {
	s.walk(object, templates, func(label, text string, n *yaml.Node) {
		// A list of hosts that need no proxy has ends of names.
		if !strings.Contains(text, AddressHint) || strings.HasSuffix(strings.ToLower(label), "no_proxy") {
			return
		}
		for _, address := range addressesIn(text) {
			address.Node = n
			if text != n.Value { // it was decoded
				address.From, address.To = 0, 0
			}
			all = append(all, address)
		}
	})
	return all
}

var longAddress = lazy.Regexp(`^([a-z][a-z0-9-]*)\.([a-z0-9][a-z0-9-]*)\.svc(?:\.cluster\.local)?\.?(?::(\d+))?`)

func addressesIn(text string) (all []Address) {
	for end := 0; ; end += len(AddressHint) {
		i := strings.Index(text[end:], AddressHint)
		if i < 0 {
			return all
		}
		end += i
		// The pattern is tried only on the two words before the hint, since a text may be long.
		namespace := lastWord(text[:end])
		name := lastWord(strings.TrimSuffix(text[:end-len(namespace)], "."))
		from := max(0, end-len(namespace)-1-len(name))
		parts := longAddress().FindStringSubmatch(text[from:min(len(text), end+reach)])
		if parts == nil {
			continue
		}
		if to := from + len(parts[0]); standsAlone(text[max(0, from-reach):from], parts[0], text[to:]) {
			all = append(all, Address{Service: parts[1], Namespace: parts[2], Port: parts[3], From: from, To: to})
		}
	}
}

// standsAlone is false for what is part of a longer name, of a template or of a comment.
func standsAlone(before, address, after string) bool {
	line := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
	isComment := strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") || strings.Contains(line, " # ")
	isFilledIn := before != "" && strings.ContainsAny(before[len(before)-1:], `$%})>*\`)
	isField := strings.HasSuffix(before, ".") && strings.HasSuffix(address, AddressHint) // as in .Values.db.main.svc
	// It may also go on into another domain, such as clusterset.local.
	goesOn := firstWord(after) != ""
	return !isComment && !isFilledIn && !isField && !goesOn
}

// hostEndings are those of the variables that say where another program is.
var hostEndings = []string{"_HOST", "_ADDR", "_ADDRESS", "_URL", "_URI", "_ENDPOINT"}

var shortAddress = lazy.Regexp(`^(?:https?://|grpc://|tcp://|redis://)?(([a-z][a-z0-9-]*)(?::(\d+))?)(?:/.*)?$`)

// BareHosts lists the variables that name a host without a dot, which only a Service of the pod's namespace can be.
func BareHosts(template pods.Template) (all []Address) {
	for _, container := range template.Containers() {
		for _, variable := range yamlnode.Items(yamlnode.Get(container.Node, "env")) {
			name := yamlnode.TextAt(variable, "name")
			if !slices.ContainsFunc(hostEndings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
				continue
			}
			value := yamlnode.Get(variable, "value")
			parts := shortAddress().FindStringSubmatch(yamlnode.Text(value))
			if parts != nil && parts[2] != "localhost" && !hasOwnNames(template) {
				all = append(all, Address{Service: parts[2], Port: parts[3], Node: value})
			}
		}
	}
	return all
}

// hasOwnNames reports whether a pod resolves other names than those of Services.
func hasOwnNames(template pods.Template) bool {
	return slices.ContainsFunc([]string{"hostAliases", "hostname", "hostNetwork", "dnsConfig"}, func(key string) bool {
		return !yamlnode.IsEmpty(yamlnode.Get(template.Spec, key))
	})
}
