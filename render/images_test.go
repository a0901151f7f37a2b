package render

import (
	"fmt"
	"strings"
	"testing"
)

func podWith(images ...string) string {
	text := object("v1", "Pod", "name: shop") + "spec:\n  containers:\n"
	for i, image := range images {
		text += fmt.Sprintf("  - name: c%d\n    image: %s\n", i, image)
	}
	return text
}

func addedPolicy(policy string) string { return "«→\n    imagePullPolicy: " + policy + "»" }

func TestImageRules(t *testing.T) {
	const retag = "images: [{name: shop, newTag: v2}]"
	digest := "sha256:" + strings.Repeat("ab", 32)
	check(t, []testCase{
		{
			name:   "spellings",
			config: retag,
			text: podWith(
				"shop«→:v2»",
				"library/shop:«v1→v2»",
				"index.docker.io/shop:«v1→v2»",
				"a/shop:v1",
				"shop-api:v1",
				"shop:5000/a",
				"a.io/shop",
			),
		},
		{
			name:   "a dot is a dot",
			config: "images: [{name: a.io/shop, newTag: v2}]",
			text:   podWith("a.io/shop:«v1→v2»", "axio/shop:v1", "a.io/shop/a:v1", "a.io:443/shop:v1"),
		},
		{
			name:   "hosts",
			config: "images: [{name: 'localhost:5000/a', newTag: v2}, {name: '[::1]:5000/a', newTag: v3}]",
			text:   podWith("localhost:5000/a«→:v2»", "'[::1]:5000/a:«v1→v3»'"),
		},
		{
			name:   "placeholder tags",
			config: retag,
			text: podWith(
				"shop:«${TAG:-a/b}→v2»",
				"shop:«$(TAG)→v2»",
				"'shop:«{{ .Tag }}→v2»'",
				"shop:«<tag>→v2»",
				"'shop:«→v2»'",
			),
		},
		{
			name:   "placeholder names",
			config: "images: [{name: IMAGE, newName: shop}, {name: '${HOST}/a', newTag: '${TAG}'}]",
			text:   podWith("«IMAGE→shop»:v1", "${HOST}/a:«v1→${TAG}»"),
		},
		{
			name:   "a tag drops the digest",
			config: retag,
			text:   podWith("shop:«v1@"+digest+"→v2»", "shop«@"+digest+"→:v2»"),
		},
		{
			name:   "a digest drops the tag",
			config: "images: [{name: shop, digest: '" + digest + "'}]",
			text:   podWith("shop«:v1→@" + digest + "»"),
		},
		{
			name:   "a name keeps both",
			config: "images: [{name: shop, newName: cart}]",
			text:   podWith("«shop→cart»:v1@" + digest),
		},
		{
			name:   "by container",
			config: "{imagePullPolicy: Always, images: [{container: c1, newTag: v2, pullPolicy: Never}]}",
			text:   podWith("shop:v1"+addedPolicy("Always"), "shop:«v1→v2»"+addedPolicy("Never")),
		},
		{
			name:   "by target",
			config: "images: [{target: {kind: po, name: sh.*}, newTag: v2}]",
			text:   podWith("a«→:v2»") + strings.Replace(podWith("a"), "shop", "cart", 1),
		},
		{
			name: "a policy outlives the name",
			config: "{imagePullPolicy: Always, images: [{name: a, newName: b, pullPolicy: Never}, " +
				"{name: b, newName: c}]}",
			text: podWith("«a→c»" + addedPolicy("Never")),
		},
		{
			name:   "rules in any order",
			config: "images: [{name: b, newTag: v2}, {name: a, newName: b}]",
			text:   podWith("«a:v1→b:v2»"),
		},
		{
			name:   "a circle",
			config: "images: [{name: b, newName: c}, {name: a, newName: b}, {name: c, newName: a}]",
			text:   podWith("a"),
			says:   "8: render/failed: the image rules and registries rename this image in a circle",
		},
		{
			name:   "no match",
			config: retag,
			text:   podWith("a.io/shop:v1"),
			says:   `render/unmatched-setting: the image rule for "shop" matches nothing; did you mean "a.io/shop"?`,
		},
		{
			name:   "no match after an earlier rename",
			config: "images: [{name: shop, newName: a.io/shop, newTag: v3}]",
			text:   podWith("a.io/shop:v2"),
			says:   `did you mean "a.io/shop"?`,
		},
		{
			name:   "no such container",
			config: "images: [{name: shop, container: web, newTag: v2}]",
			text:   podWith("shop", "shoe"),
			says:   `"shop" in container "web" matches nothing`,
		},
	})
}

func TestRegistries(t *testing.T) {
	check(t, []testCase{
		{
			name:   "a mirror",
			config: "registries: [{from: docker.io, to: m.io/hub/}]",
			text: podWith(
				"«→m.io/hub/library/»redis:7",
				"«index.docker.io→m.io/hub»/a/b",
				"docker.iot/a",
				"quay.io/a",
				"${HOST}/a",
			),
		},
		{
			name:   "the longest prefix",
			config: "registries: [{from: a.io, to: m.io}, {from: a.io/team, to: t.io}]",
			text:   podWith("«a.io/team→t.io»/a", "«a.io→m.io»/teams/a", "a.io:5000/a"),
		},
		{
			name:   "within one registry",
			config: "registries: [{from: a.io, to: a.io/copy}]",
			text:   podWith("a.io/«→copy/»a"),
		},
		{
			name:   "within Docker Hub",
			config: "registries: [{from: docker.io, to: acme}]",
			text:   podWith("«→acme/library/»redis"),
		},
		{
			name:   "a chain",
			config: "registries: [{from: b.io, to: c.io}, {from: a.io, to: b.io}]",
			text:   podWith("«a→c».io/a"),
		},
		{
			name:   "after the rules",
			config: "{images: [{name: a, newName: b.io/a, newTag: v2}], registries: [{from: b.io, to: m.io}]}",
			text:   podWith("«a:v1→m.io/a:v2»"),
		},
	})
}

func TestWhereImagesAre(t *testing.T) {
	const config = "{images: [{name: a, newName: b}], imagePullPolicy: Never}"
	const containers = "[{name: a, image: «a→b, imagePullPolicy: Never»}]"
	const template = "{spec: {initContainers: " + containers + ", containers: " + containers +
		", volumes: [{name: a, image: {reference: «a→b»}}]}}"
	var cases []testCase
	for kind, rest := range map[string]string{
		"v1 Pod": "spec: {ephemeralContainers: " + containers +
			", containers: [{name: b, env: [{name: image, value: a}]«→, imagePullPolicy: Never»}]}",
		"v1 PodTemplate":                "template: " + template,
		"v1 ReplicationController":      "spec: {template: " + template + "}",
		"apps/v1 Deployment":            "spec: {template: " + template + "}",
		"apps/v1 ReplicaSet":            "spec: {template: " + template + "}",
		"apps/v1 StatefulSet":           "spec: {template: " + template + "}",
		"apps/v1 DaemonSet":             "spec: {template: " + template + "}",
		"batch/v1 Job":                  "spec: {template: " + template + "}",
		"batch/v1 CronJob":              "spec: {jobTemplate: {spec: {template: " + template + "}}}",
		"extensions/v1beta1 Deployment": "spec: {template: " + template + "}",
		"example.com/v1 Widget": "spec: {image: a, containers: [{name: operated}], pools: [{pod: " + template +
			"}]}\nstatus: {containers: [{name: a, image: a}]}",
	} {
		apiVersion, name, _ := strings.Cut(kind, " ")
		c := testCase{name: kind, config: config, text: object(apiVersion, name, "name: a") + rest + "\n"}
		if name == "Pod" || name == "Widget" {
			c.says = "render/image-stays"
		}
		cases = append(cases, c)
	}
	check(t, append(cases,
		testCase{
			name: "a schema without the policy", config: config,
			text: crd(
				"Namespaced",
				"{type: object, properties: {containers: {type: array, items: {type: object, "+
					"properties: {name: {type: string}, image: {type: string}}}}}}",
			) +
				widget + "spec: {containers: [{name: a, image: «a→b»}]}\n",
		},
		testCase{
			name: "image fields",
			config: "{images: [{name: a, newName: b}], imageFields: [{kind: widgets, path: spec/image}, " +
				"{path: '/spec/steps[]/from'}, {path: spec/all}, {path: 'spec/a\\/b'}]}",
			text: widget +
				"spec: {image: «a→b», steps: [{from: «a→b»}, {}], all: [«a→b», c], a/b: «a→b», other: a}\n" +
				object("example.com/v1", "Gadget", "name: a") + "spec: {image: a}\n",
			says: "10: render/image-stays",
		},
	))
}

func TestParseImage(t *testing.T) {
	for text, want := range map[string]Image{
		"shop:v2":                  {Name: "shop", NewTag: "v2"},
		"a.io:5000/shop@sha256:ab": {Name: "a.io:5000/shop", Digest: "sha256:ab"},
		"shop=a.io:5000/cart":      {Name: "shop", NewName: "a.io:5000/cart"},
		"shop=cart:v2@sha256:ab":   {Name: "shop", NewName: "cart", NewTag: "v2", Digest: "sha256:ab"},
		"shop=*:v2":                {Name: "shop", NewTag: "v2"},
		"shop=cart:*":              {Name: "shop", NewName: "cart"},
		"shop":                     {},
		"shop=":                    {},
		"=cart":                    {},
		"shop=cart:":               {}, // as an unset $TAG leaves it
		"shop=cart@":               {},
	} {
		if got, err := ParseImage(text); got != want || (err != nil) != (want == Image{}) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}
