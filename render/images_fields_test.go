package render

import (
	"fmt"
	"strings"
	"testing"
)

func TestEveryRegistry(t *testing.T) {
	const config = "registries: [{from: '*', to: m.io/all}]"
	check(t, []testCase{
		{
			name:   "hosts",
			config: config,
			text: podWith(
				"«→m.io/all/docker.io/library/»redis:7",
				"«→m.io/all/»a.io/b:${TAG}",
				"«→m.io/all/»a.io/${TEAM}/b",
				"m.io/all/a.io/b",
			),
		},
		{name: "a port", config: config, text: podWith("«localhost:5000→m.io/all/localhost-5000»/a")},
		{name: "the mirror's neighbour", config: config, text: podWith("«→m.io/all/»m.io/other")},
		{
			name:   "a named registry wins",
			config: "registries: [{from: '*', to: m.io}, {from: a.io, to: n.io}]",
			text:   podWith("«a→n».io/a", "«→m.io/»b.io/a"),
		},
		{
			name:   "an unknown host",
			config: config,
			text:   podWith("${HOST}/a"),
			says:   `8: render/image-stays: "${HOST}/a" is not mirrored`,
		},
		{name: "Istio's auto", config: config, text: strings.Replace(podWith("auto"), "c0", "istio-proxy", 1)},
		{name: "no target", config: "registries: [{from: a.io, to: '*'}]", says: "from and to must each be a host"},
	})
}

func TestImagesOfWellKnownKinds(t *testing.T) {
	const moved = "«a→m».io/x:1"
	var cases []testCase
	for kind, spec := range map[string]string{
		"monitoring.coreos.com/v1 Prometheus": "{image: " + moved + ", thanos: {baseImage: «a→m».io/x, version: v1}}",
		"tekton.dev/v1 Pipeline": "{tasks: [{taskSpec: {steps: [{image: " + moved +
			"}], sidecars: [{image: " + moved + "}]}}]}",
		"argoproj.io/v1alpha1 CronWorkflow": "{workflowSpec: {templates: [{container: {image: " + moved +
			"}}, {script: {image: " + moved + "}}]}}",
		"argoproj.io/v1alpha1 Workflow":  "{templates: [{initContainers: [{name: a, image: " + moved + "}]}]}",
		"serving.knative.dev/v1 Service": "{template: {spec: {containers: [{image: " + moved + "}]}}}",
		"postgresql.cnpg.io/v1 Cluster":  "{imageName: " + moved + "}",
		"kyverno.io/v1 ClusterPolicy": "{rules: [{generate: {data: {spec: {containers: [{name: a, image: " +
			moved + "}]}}}}]}",
		"operators.coreos.com/v1 CatalogSource": "{image: " + moved + "}",
	} {
		apiVersion, name, _ := strings.Cut(kind, " ")
		cases = append(
			cases,
			testCase{
				name:   kind,
				config: "registries: [{from: a.io, to: m.io}]",
				text:   object(apiVersion, name, "name: a") + "spec: " + spec + "\n",
			},
		)
	}
	const pattern = "{spec: {containers: [{name: a, image: a}]}}"
	check(t, append(cases,
		testCase{
			name:   "Kyverno",
			config: "imagePullPolicy: Never",
			text: object("kyverno.io/v1", "Policy", "name: a") +
				"spec: {rules: [{validate: {pattern: " + pattern + "}}]}\n",
		},
		testCase{
			name:   "Gatekeeper",
			config: "imagePullPolicy: Never",
			text: object("constraints.gatekeeper.sh/v1beta1", "Known", "name: a") +
				"spec: {parameters: " + pattern + "}\n",
		},
		testCase{
			name: "a step by its name", config: "images: [{container: b, newTag: v2}]",
			text: object("tekton.dev/v1", "Task", "name: a") +
				"spec: {steps: [{name: a, image: a}, {name: b, image: a«→:v2»}]}\n",
		},
	))
}

func TestImagesInValues(t *testing.T) {
	release := func(values string) string {
		return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "name: a") + "spec:\n  values: " + values + "\n"
	}
	application := func(helm string) string {
		return object("argoproj.io/v1alpha1", "Application", "name: a") +
			"spec:\n  sources:\n  - helm:\n      " + helm + "\n"
	}
	const retag, mirror = "images: [{name: a.io/x, newTag: v2}]", "registries: [{from: '*', to: m.io}]"
	hex := strings.Repeat("ab", 32)
	pin := "images: [{name: a.io/x, newTag: v2, digest: 'sha256:" + hex + "'}]"
	check(t, []testCase{
		{
			name:   "texts",
			config: retag,
			text:   release("{image: a.io/x«→:v2», initImage: a.io/x:«v1→v2», images: {a: a.io/x:«v1→v2»}}"),
		},
		{name: "a number", config: retag, text: release("{image: {repository: a.io/x, tag: «1.0→v2»}}")},
		{name: "no tag", config: retag, text: release("{image: {repository: a.io/x«→, tag: v2», pullPolicy: Always}}")},
		{
			name:   "other keys",
			config: retag,
			text: release("{a: {image: a.io/x, imageTag: «v1→v2»}, b: {repository: a.io/x, tag: «v1→v2»}, " +
				"image: {name: a.io/x, tag: «v1→v2»}}"),
		},
		{
			name:   "an old digest goes",
			config: retag,
			text:   release("{image: {repository: a.io/x, tag: «v1→v2», digest: '«sha256:" + hex + "→»'}}"),
		},
		{
			name:   "a digest in the tag",
			config: pin,
			text:   release("{image: {repository: a.io/x, tag: «v1→v2@sha256:" + hex + "»}}"),
		},
		{
			name:   "a bare digest",
			config: pin,
			text:   release("{image: {repository: a.io/x, tag: v2, sha: '«→" + hex + "»'}}"),
		},
		{
			name:   "the repository stays",
			config: mirror,
			text:   release("{image: {registry: «→m.io/»a.io, repository: x, tag: 1.0}}"),
		},
		{
			name:   "a new repository",
			config: "images: [{name: a.io/x, newName: z}]",
			text:   release("{image: {registry: «a→docker».io, repository: «x→library/z»}}"),
		},
		{
			name:   "no images",
			config: mirror,
			text: release("{git: {repository: a.io/x, tag: v1}, a: {repository: github.com/a/b, tag: v1}, " +
				"image: logo.png, b: {image: true}}"),
		},
		{
			name:   "a registry alone",
			config: mirror,
			text:   release("{global: {imageRegistry: a.io}}"),
			says:   "this still names a.io",
		},
		{
			name:   "a default registry",
			config: mirror,
			text:   release("{image: {registry: null, defaultRegistry: «→m.io/»a.io, repository: x, tag: v1}}"),
		},
		{name: "a hub", config: mirror, text: release("{pilot: {hub: «→m.io/»a.io/mesh, image: pilot}}")},
		{
			name:   "a key that repeats the name",
			config: mirror,
			text:   release("{redis: {repository: «→m.io/docker.io/library/»redis, tag: v1}}"),
		},
		{
			name:   "one word",
			config: mirror,
			text:   release("{cache: {repository: redis, tag: v1}}"),
			says:   "this stays redis:v1",
		},
		{name: "one word of git", config: mirror, text: release("{theme: {owner: acme, repository: dark, tag: v1}}")},
		{
			name:   "a repository and a name",
			config: mirror,
			text:   release("{image: {repository: acme, image: x, tag: v1}}"),
			says:   "this stays acme/x:v1",
		},
		{name: "their tag", config: retag, text: release("{image: {repository: a.io, image: x, tag: «v1→v2»}}")},
		{
			name:   "an image beside git",
			config: mirror,
			text:   release("{repository: 'https://a.io/x.git', image: «→m.io/docker.io/library/»git}"),
		},
		{
			name:   "a shared registry",
			config: retag,
			text: release("{global: {imageRegistry: a.io}, a: {image: 'x:«v1→v2»'}, image: {registry: b.io, " +
				"repository: x, tag: «v1→v2»}}"),
		},
		{
			name:   "no new name below it",
			config: "images: [{name: a.io/x, newName: b.io/z, newTag: v2}]",
			text:   release("{global: {imageRegistry: a.io}, image: {repository: x, tag: v1}}"),
			says:   "this stays a.io/x:v1",
		},
		{
			name:   "a shared mirror",
			config: mirror,
			text:   release("{global: {imageRegistry: m.io/a.io}, image: {repository: x, tag: v1}}"),
		},
		{name: "another hub", config: mirror, text: release("{hub: central, a: {image: «→m.io/docker.io/library/»x}}")},
		{
			name:   "parts in a block",
			config: mirror,
			text:   application("values: |\n        registry: «→m.io/»a.io\n        image: x"),
		},
		{
			name:   "a block of text",
			config: retag,
			text: application("values: |\n        # ours\n        image:\n          repository: a.io/x\n" +
				"          tag: «v1→v2»  # pinned\n\n        b: {image: 'a.io/x:«v1→v2»'}"),
		},
		{
			name:   "parameters",
			config: retag,
			text: application("parameters: [{name: image.repository, value: a.io/x}, {name: image.tag, " +
				"value: «v1→v2»}]"),
		},
		{
			name:   "no parameter",
			config: retag,
			text:   application("parameters: [{name: image.repository, value: a.io/x}]"),
			says:   "there is no parameter for its tag",
		},
	})
}

func TestWhatStillNamesAnImage(t *testing.T) {
	const (
		every = "registries: [{from: '*', to: m.io}]"
		one   = "registries: [{from: a.io, to: m.io}]"
		retag = "images: [{name: redis, newTag: '8'}]"
	)
	newImage := map[string]string{every: "m.io/docker.io/library/redis:7", one: "redis:7", retag: "redis:8"}
	var cases []testCase
	for _, c := range []struct{ config, spec, names string }{
		{one, "{args: [--from=a.io/x]}", "a.io/x"},
		{one, "{host: a.io}", "a.io"},
		{one, "{url: 'oci://a.io/charts/x'}", "a.io/charts/x"},
		{one, `{json: '{"one":"a.io/x:1","two":"a.io/y:1","ours":"m.io/x:1"}'}`, "a.io/x:1, a.io/y:1"},
		{one, "{link: 'https://a.io/x', near: [ba.io/x, a.iot/x, a.io.example/x], description: a.io/x}", ""},
		{every, "{args: [--reloader=b.io/x:v1]}", "b.io/x:v1"},
		{every, "{args: [--image, acme/x]}", "acme/x"},
		{every, "{env: [{name: HELPER_IMAGE, value: busybox}]}", "busybox"},
		{every, "{args: [--helper-image=busybox]}", "busybox"},
		{every, "{run: 'helper --image busybox --quiet'}", "busybox"},
		{every, `{pod: "containers:\n- image: busybox # small\n  name: a"}`, "busybox"},
		{every, `{json: '{"image": "busybox", "initImage":"alpine:3"}'}`, "alpine:3, busybox"},
		{
			every,
			`{a: ['cannot pull image: timeout', 'image: a picture', --pull-image=false, 'IMAGE=$other', ` +
				`'up{image="pause"}', "image:\n  tag: a"]}`,
			"",
		},
		{every, "{args: [--base=quay.io/x/y]}", "quay.io/x/y"},
		{
			every,
			"{a: [kubernetes.io/hostname, 'nvidia.com/gpu:NoSchedule', 'redis:6379', 'ns/web:8080', '0.0.0.0:80', " +
				"'12:30', 'a.example:443/v1', /a/b, 'system:node']}",
			"",
		},
		{every, "{imagePullPolicy: Always, image: m.io/a.io/x, logoImage: a/b.png, pullImage: 'true'}", ""},
		{retag, "{args: ['--cache=redis:7']}", "redis:7"},
		{retag, "{a: [redis, 'redis:6379', 'redis:8', docker.io/library/redis]}", ""},
	} {
		text := podWith("«redis:7→"+newImage[c.config]+"»") + widget + "spec: " + c.spec + "\n"
		test := testCase{name: c.spec, config: c.config, text: text}
		if c.names != "" {
			test.says = fmt.Sprintf("13: render/image-stays: this still names %s;", c.names)
		}
		cases = append(cases, test)
	}
	check(
		t,
		append(
			cases,
			testCase{
				name:   "a Secret",
				config: one,
				text:   object("v1", "Secret", "name: a") + "stringData: {a: a.io/hidden}\n",
				says:   "still names an old registry or image;",
			},
		),
	)
}
