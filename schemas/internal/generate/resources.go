package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	discovery "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/apidata"
)

// removedAPIsTag is the last version of k8s.io/api that has every beta API which people still
// have in their files, such as extensions/v1beta1 and PodSecurityPolicy.
const removedAPIsTag = "v0.21.14"

type resourceSet map[schema.GroupVersionKind]*apidata.Resource

func resourceTable(checkouts []checkout, definitions map[schema.GroupVersionKind]string) []string {
	all := resourceSet{}
	for _, c := range checkouts {
		all.discover(c, definitions)
	}
	all.readLifecycles(filepath.Join(download("k8s.io/api", removedAPIsTag), "*/*"))
	for _, c := range checkouts {
		all.readLifecycles(filepath.Join(download("k8s.io/api", stagingTag(c)), "*/*"))
	}
	latest := checkouts[len(checkouts)-1]
	for _, module := range []string{"k8s.io/apiextensions-apiserver", "k8s.io/kube-aggregator"} {
		all.readLifecycles(filepath.Join(download(module, stagingTag(latest)), "pkg/apis/*/*"))
	}
	var lines []string
	for _, resource := range all {
		// Discovery data overrides the plan, since some APIs were removed before or after their planned version.
		if resource.Last != 0 && resource.Last < latest.minor {
			resource.Removed = resource.Last + 1
		}
		wasServed := resource.Last != 0 || resource.Removed != 0 && resource.Removed <= checkouts[0].minor
		if wasServed && !strings.HasSuffix(resource.Kind, "List") {
			lines = append(lines, lineOf(resource))
		}
	}
	slices.Sort(lines)
	return lines
}

// lineOf formats a resource as package schemas reads it.
func lineOf(r *apidata.Resource) string {
	return strings.Join([]string{
		r.Group, r.Version, r.Kind, r.Plural, strings.Join(r.ShortNames, ","), strings.Join(r.Categories, ","),
		strconv.FormatBool(r.Namespaced), strconv.FormatBool(r.Stored), r.Definition, r.Replacement,
		strconv.Itoa(r.First), strconv.Itoa(r.Last), strconv.Itoa(r.Deprecated), strconv.Itoa(r.Removed),
	}, "\t")
}

// stagingTag returns the version of the staging modules, such as k8s.io/api, that go with a checkout.
func stagingTag(c checkout) string { return "v0" + strings.TrimPrefix(c.tag, "v1") }

func (s resourceSet) entry(kind schema.GroupVersionKind) *apidata.Resource {
	if s[kind] == nil {
		s[kind] = &apidata.Resource{Group: kind.Group, Version: kind.Version, Kind: kind.Kind}
	}
	return s[kind]
}

func (s resourceSet) discover(c checkout, definitions map[schema.GroupVersionKind]string) {
	add := func(kind schema.GroupVersionKind, found metav1.APIResource) {
		entry := s.entry(kind)
		if entry.First == 0 {
			entry.First = c.minor
		}
		entry.Last = c.minor
		entry.Definition = definitions[kind]
		entry.Plural = found.Name
		entry.ShortNames = found.ShortNames
		entry.Categories = found.Categories
		entry.Namespaced = found.Namespaced
		entry.Stored = slices.Contains(found.Verbs, "create") && slices.Contains(found.Verbs, "list")
	}
	core := readJSON[metav1.APIResourceList](filepath.Join(c.dir, "api/discovery/api__v1.json"))
	for _, found := range core.APIResources {
		if !strings.Contains(found.Name, "/") {
			add(schema.GroupVersionKind{Version: "v1", Kind: found.Kind}, found)
		}
	}
	aggregated := must(filepath.Glob(filepath.Join(c.dir, "api/discovery/aggregated_v2*.json")))[0]
	for _, group := range readJSON[discovery.APIGroupDiscoveryList](aggregated).Items {
		for _, version := range group.Versions {
			for _, found := range version.Resources {
				groupVersion := schema.GroupVersion{Group: group.Name, Version: version.Version}
				add(groupVersion.WithKind(found.ResponseKind.Kind), metav1.APIResource{
					Name:       found.Resource,
					ShortNames: found.ShortNames,
					Categories: found.Categories,
					Namespaced: found.Scope == discovery.ScopeNamespace,
					Verbs:      found.Verbs,
				})
			}
		}
	}
}

var (
	groupName       = regexp.MustCompile(`GroupName = "(.*)"`)
	lifecycleMethod = regexp.MustCompile(`func \(in \*(\w+)\) APILifecycle(\w+)\(\).*\n` +
		`\treturn (?:1, (\d+)|.*Group: "(.*)", Version: "(.*)", Kind: "(.*)")`)
)

// readLifecycles reads the methods that Kubernetes generates from its deprecation tags.
func (s resourceSet) readLifecycles(packages string) {
	for _, path := range must(filepath.Glob(filepath.Join(packages, "*lifecycle.go"))) {
		dir := filepath.Dir(path)
		group := string(groupName.FindSubmatch(must(os.ReadFile(filepath.Join(dir, "register.go"))))[1])
		for _, method := range lifecycleMethod.FindAllStringSubmatch(string(must(os.ReadFile(path))), -1) {
			entry := s.entry(schema.GroupVersionKind{Group: group, Version: filepath.Base(dir), Kind: method[1]})
			switch method[2] {
			case "Deprecated":
				entry.Deprecated = must(strconv.Atoi(method[3]))
			case "Removed":
				entry.Removed = must(strconv.Atoi(method[3]))
			case "Replacement":
				entry.Replacement = schema.GroupVersion{Group: method[4], Version: method[5]}.String() + " " + method[6]
			}
		}
	}
}
