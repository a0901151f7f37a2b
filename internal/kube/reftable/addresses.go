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

// AddressHint occurs in every address that has a namespace, so text without it need not be searched.
const AddressHint = ".svc"

// Address is a Service's host name and port within a value.
type Address struct {
	// Namespace is empty for a bare host name, and Port where none is given.
	Service, Namespace, Port string
	Node                     *yaml.Node
	// From and To are its byte offsets in the node's value. Both are zero if they are not known.
	From, To int
}

// Addresses lists each NAME.NAMESPACE.svc[:PORT] in an object's flags, variables, data and custom fields.
func (s Search) Addresses(object *manifest.Object, templates []pods.Template) (all []Address) {
	s.walk(object, templates, func(label, text string, n *yaml.Node) {
		// NO_PROXY lists suffixes of host names, not addresses.
		if !strings.Contains(text, AddressHint) || strings.HasSuffix(strings.ToLower(label), "no_proxy") {
			return
		}
		for _, address := range addressesIn(text) {
			address.Node = n
			if text != n.Value { // the text was decoded from base64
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
		parts := longAddress().FindStringSubmatch(text[from:min(len(text), end+contextSize)])
		if parts == nil {
			continue
		}
		if to := from + len(parts[0]); standsAlone(text[max(0, from-contextSize):from], parts[0], text[to:]) {
			all = append(all, Address{Service: parts[1], Namespace: parts[2], Port: parts[3], From: from, To: to})
		}
	}
}

// standsAlone reports whether an address is not part of a longer name, a template or a comment.
func standsAlone(before, address, after string) bool {
	line := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
	isComment := strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") || strings.Contains(line, " # ")
	isFilledIn := before != "" && strings.ContainsAny(before[len(before)-1:], `$%})>*\`)
	isField := strings.HasSuffix(before, ".") && strings.HasSuffix(address, AddressHint) // as in .Values.db.main.svc
	// The name may also continue into another domain, such as clusterset.local.
	continues := firstWord(after) != ""
	return !isComment && !isFilledIn && !isField && !continues
}

// hostEndings are the suffixes of environment variables that hold another program's address.
var hostEndings = []string{"_HOST", "_ADDR", "_ADDRESS", "_URL", "_URI", "_ENDPOINT"}

var shortAddress = lazy.Regexp(`^(?:https?://|grpc://|tcp://|redis://)?(([a-z][a-z0-9-]*)(?::(\d+))?)(?:/.*)?$`)

// BareHosts lists the hosts without a dot in environment variables.
// Such a host can only be a Service in the pod's namespace.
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

// hasOwnNames reports whether a pod may resolve host names that are not Services.
func hasOwnNames(template pods.Template) bool {
	return slices.ContainsFunc([]string{"hostAliases", "hostname", "hostNetwork", "dnsConfig"}, func(key string) bool {
		return !yamlnode.IsEmpty(yamlnode.Get(template.Spec, key))
	})
}
