package render

import (
	"strconv"
	"strings"
	"testing"
)

// patchFor is the configuration of one patch.
func patchFor(target, patch string) string {
	return "patches: [{target: " + target + ", patch: " + strconv.Quote(patch) + "}]"
}

func patchAll(patch string) string { return patchFor("{}", patch) }

var (
	pod     = object("v1", "Pod", "name: shop")
	service = object("v1", "Service", "name: shop")
)

var mergeCases = []testCase{
	{
		name:   "order, duplicates and types stay",
		config: patchAll("spec:\n  containers:\n  - name: b\n    env: [{name: B, value: '2'}, {name: A, value: 'on'}]"),
		text: pod + `spec:
  hostPID: no
  containers:
  - name: a
  - name: b # second
    env:
    - {name: A, value: «x→'on'»}
    - {name: A, value: $(A)y}«→
    - {name: B, value: '2'}»
`,
	},
	{
		name: "null",
		config: patchAll("metadata: {labels: {a: null}, annotations: {b: null}}\n" +
			"spec: {hostname: ~, affinity: {nodeAffinity: null}}"),
		text: object("v1", "Pod", "name: shop, labels: {«a: x, →»b: x}") + "spec: {«hostname: a→»}\n",
	},
	{
		name:   "into null",
		config: patchAll("spec:\n  nodeSelector:\n    a: b"),
		text:   pod + "spec:\n  nodeSelector:«→\n    a: b»\n",
	},
	{
		name:   "JSON takes the document's style",
		config: patchAll(`{"spec": {"nodeSelector": {"a": "b", "c": "1"}}}`),
		text:   pod + "«→spec:\n  nodeSelector:\n    a: b\n    c: \"1\"\n»",
	},
	{
		name:   "anchors in the patch",
		config: patchAll("metadata: {labels: &l {a: b}}\nspec: {selector: *l}"),
		text:   object("v1", "Service", "name: shop«→, labels: {a: b}»") + "spec: {«→selector: {a: b}»}\n",
	},
	{
		name:   "a shared selector stays",
		config: patchAll("metadata: {labels: {c: d}}"),
		text:   object("v1", "Service", "name: shop, labels: &l {a: b«→, c: d»}") + "spec: {selector: «*l→{a: b}»}\n",
	},
	{
		name:   "a list without keys is replaced",
		config: patchAll("spec: {containers: [{name: a, args: [x, z]}]}"),
		text:   pod + "spec:\n  containers:\n  - name: a\n    args:\n    - x # kept\n    - «w→z»\n",
	},
	{
		name:   "a set is merged",
		config: patchAll("metadata: {finalizers: [c, b], $deleteFromPrimitiveList/finalizers: [a]}"),
		text:   object("v1", "Pod", "name: shop, finalizers: [«a, →»b«→, c»]"),
	},
	{
		name: "port and protocol",
		config: patchAll("spec: {ports: [{port: 53, name: t}, {port: 80, protocol: TCP, $patch: delete}, " +
			"{port: 90, protocol: UDP}]}"),
		text: service +
			"spec:\n  ports:\n  - {port: 53, protocol: UDP}\n  - {port: 53, protocol: TCP«→, name: t»}\n" +
			"«  - {port: 80}\n→»  - {port: 90}\n«→  - {port: 90, protocol: UDP}\n»",
	},
	{
		name:   "a second key without a default",
		config: patchAll("spec: {topologySpreadConstraints: [{topologyKey: zone, maxSkew: 2}]}"),
		text: pod +
			"spec: {topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule, " +
			"maxSkew: «1→2»}]}\n",
	},
	{
		name:   "no merge key",
		config: patchAll("spec: {ports: [{name: web}]}"),
		text:   service + "spec:\n  ports: []\n",
		says:   `6: render/failed: patches[0]: an item of the patch lacks "port"`,
	},
	{
		name:   "a CRD's keys",
		config: patchFor("{kind: wd}", "spec: {lanes: [{id: 1, size: 3}], tags: [b], rows: [{id: 2}]}"),
		text: crd("Namespaced", `{type: object, properties: {
    tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}, rows: {type: array, items: {type: object}},
    lanes: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id, side],
      items: {type: object, properties: {side: {type: string, default: left}}}}}}`) +
			widget +
			"spec: {lanes: [{id: 1, side: right}, {id: 1, side: left«→, size: 3»}], tags: [a«→, b»], " +
			"rows: [{id: «1→2»}]}\n",
	},
	{
		name:   "a version that is not served",
		config: patchAll("spec: {template: {spec: {containers: [{name: a, tty: true}]}}}"),
		text: object("apps/v1beta2", "Deployment", "name: shop") +
			"spec: {template: {spec: {containers: [{name: a, image: a«→, tty: true»}]}}}\n",
	},

	{
		name:   "delete a field",
		config: patchAll("spec: {affinity: {$patch: delete}}"),
		text:   pod + "spec:\n«  affinity:\n    nodeAffinity: {}\n→»  hostname: a\n",
	},
	{
		name:   "delete every duplicate",
		config: patchAll("spec: {volumes: [{name: a, $patch: delete}], initContainers: [{name: a, $patch: delete}]}"),
		text:   pod + "spec: {volumes: [«{name: a}, →»{name: b}«, {name: a}→»]}\n",
	},
	{
		name:   "delete and give again",
		config: patchAll("spec: {volumes: [{name: a, $patch: delete}, {name: a, nfs: {}}, {name: c}]}"),
		text:   pod + "spec: {volumes: [{name: a, «emptyDir→nfs»: {}}, {name: b}«→, {name: c}»]}\n",
	},
	{
		name:   "delete without keys",
		config: patchAll("spec: {tolerations: [{key: a, $patch: delete}]}"),
		text:   pod + "spec: {tolerations: []}\n",
		says:   "needs a list with merge keys",
	},
	{
		name:   "replace a mapping",
		config: patchAll("spec: {nodeSelector: {$patch: replace, b: x}, securityContext: {$patch: replace}}"),
		text:   pod + "spec: {nodeSelector: {«a: x, →»b: x}«→, securityContext: {}»}\n",
	},
	{
		name:   "replace a list",
		config: patchAll("spec: {volumes: [{name: b}, {$patch: replace}]}"),
		text:   pod + "spec: {volumes: [«{name: a}, →»{name: b}]}\n",
	},
	{
		name:   "replace an item",
		config: patchAll("spec: {volumes: [{name: a, $patch: replace, nfs: {}}]}"),
		text:   pod + "spec: {volumes: [{name: a, «emptyDir→nfs»: {}}, {name: b}]}\n",
	},
	{
		name:   "replace the object",
		config: patchAll("$patch: replace\nspec: {hostname: b}"),
		text:   object("v1", "Pod", "name: shop, namespace: a«, labels: {}→»") + "spec: {hostname: «a→b»}\n",
	},
	{
		name:   "retain keys",
		config: patchAll("spec: {volumes: [{name: a, $retainKeys: [name, nfs], nfs: {}}]}"),
		text:   pod + "spec: {volumes: [{name: a, «emptyDir→nfs»: {}}]}\n",
	},
	{
		name:   "retain too few",
		config: patchAll("spec: {$retainKeys: [a], hostname: b}"),
		text:   pod + "spec: {}\n",
		says:   `sets "hostname", which its $retainKeys does not list`,
	},
	{
		name:   "element order",
		config: patchAll("spec: {$setElementOrder/volumes: [{name: c}, {name: b}, {name: a}], volumes: [{name: c}]}"),
		text: pod +
			"spec:\n  volumes:\n«  # one\n  - name: a\n  - name: b # two\n→  - {name: c}\n  - name: b # two\n" +
			"  # one\n  - name: a\n»",
	},
	{name: "a misspelt action", config: patchAll("spec: {$patch: remove}"), text: pod, says: `$patch is "remove"`},
	{
		name:   "a misspelt action for a list",
		config: patchAll("spec: {volumes: [{$patch: replce}]}"),
		text:   pod,
		says:   `$patch is "replce"`,
	},
}

func TestStrategicMerge(t *testing.T) { check(t, mergeCases) }

var operationCases = []testCase{
	{
		name: "add",
		config: patchAll("- {op: add, path: /a/0, value: w}\n- {op: add, path: /a/-, value: z}\n" +
			"- {op: add, path: /b~1~0, value: null}"),
		text: pod + "a: [«→w, »x«→, z»] # kept\n«→b/~: null\n»",
		once: true,
	},
	{
		name:   "remove and replace",
		config: patchAll(`[{"op": "remove", "path": "/a/0"}, {"op": "replace", "path": "/b", "value": "80"}]`),
		text:   pod + "a:\n«- x\n→»- z\nb: «1→\"80\"» # kept\n",
		once:   true,
	},
	{
		name: "move, copy and test",
		config: patchAll("- {op: test, path: /a, value: {c: 1.0}}\n- {op: copy, from: /a, path: /b}\n" +
			"- {op: move, from: /a/c, path: /a/d}"),
		text: pod + "a: {«c→d»: 1}\n«→b: {c: 1}\n»",
		once: true,
	},
	{
		name:   "a failed test",
		config: patchAll("- {op: test, path: /a, value: '1'}"),
		text:   pod + "a: 1\n",
		says:   "5: render/failed: patches[0]: test /a: the object has another value",
	},
	{
		name:   "no parent",
		config: patchAll("- {op: add, path: /metadata/labels/a, value: b}"),
		text:   pod,
		says:   "4: render/failed: patches[0]: add /metadata/labels/a: /metadata/labels does not exist",
	},
	{
		name:   "past the end",
		config: patchAll("- {op: add, path: /a/2, value: b}"),
		text:   pod + "a: [x]\n",
		says:   `"2" is no place in a list of 1`,
	},
	{
		name:   "nothing to remove",
		config: patchAll("- {op: remove, path: /a/-}"),
		text:   pod + "a: [x]\n",
		says:   "/a/- does not exist",
	},
	{
		name:   "copies that double",
		config: patchAll(strings.Repeat("- {op: copy, from: /a, path: /a/-}\n", 40)),
		text:   pod + "a: [" + strings.Repeat("x", 9999) + "]\n",
		says:   "over the limit of 4 MiB",
	},
}

func TestJSONPatch(t *testing.T) { check(t, operationCases) }

func TestHostAnnotationsOutliveAnyPatch(t *testing.T) {
	annotated := func(more string) string {
		const ofHosts = "internal.config.kubernetes.io/path: a.yaml, config.k8s.io/id: '1'"
		return object("v1", "Pod", "name: shop, annotations: {«a: b, →"+more+"»"+ofHosts+"}")
	}
	check(t, []testCase{
		{
			name:   "add",
			config: patchAll("- {op: add, path: /metadata/annotations, value: {c: d}}"),
			text:   annotated("c: d, "),
		},
		{name: "null", config: patchAll("metadata: {annotations: null}"), text: annotated("")},
		{name: "replace", config: patchAll("metadata: {$patch: replace}"), text: annotated("")},
	})
}

func TestTargets(t *testing.T) {
	const mark, marked = "a: 1", "«→a: 1\n»"
	own := func(text string) string { return "patches: [{patch: " + strconv.Quote(text) + "}]" }
	deployment := object("apps/v1", "Deployment", "name: shop")
	role := object("rbac.authorization.k8s.io/v1", "ClusterRole", "name: shop")
	staged := object("v1", "Pod", "name: shop, namespace: "+moves)
	check(t, []testCase{
		{
			name:   "whole patterns",
			config: patchFor("{kind: Pod|Service, name: sh.p}", mark),
			text:   pod + marked + service + marked + deployment + object("v1", "Pod", "name: shops"),
		},
		{
			name:   "kubectl's names",
			config: patchFor("{kind: deploy, group: apps, version: v1}", mark),
			text:   pod + deployment + marked,
		},
		{
			name:   "labels and annotations",
			config: patchFor("{labelSelector: 'a in (b), !c', annotationSelector: d=e}", mark),
			text: object("v1", "Pod", "labels: {a: b}, annotations: {d: e}") + marked +
				object("v1", "Pod", "labels: {a: b}"),
		},
		{
			name:   "the default namespace",
			config: patchFor("{namespace: default}", mark),
			text:   pod + marked + role + object("v1", "Pod", "name: a, namespace: a"),
		},
		{
			name:   "the name before kustomize's prefix",
			config: patchFor("{name: shop}", mark),
			text: object(
				"v1",
				"Pod",
				"name: a-shop, annotations: {internal.config.kubernetes.io/previousNames: shop}",
			) + marked,
		},
		{
			name:   "a target's patch does not rename",
			config: patchAll(object("v1", "Any", "name: any, namespace: any") + mark),
			text:   pod + marked,
		},
		{
			name: "unless it may",
			config: "patches: [{target: {kind: Pod}, options: {allowNameChange: true}, " +
				"patch: 'metadata: {name: cart}'}]",
			text: object("v1", "Pod", "name: «shop→cart»"),
		},
		{
			name:   "its own kind and name",
			config: own(service + mark),
			text:   pod + service + marked + object("serving.knative.dev/v1", "Service", "name: shop"),
		},
		{
			name:   "a stray namespace",
			config: own(strings.Replace(role, "shop", "shop, namespace: a", 1) + mark),
			text:   role + marked,
		},
		{
			name: "a List of patches",
			config: own("kind: List\n" +
				"items: [{kind: Pod, metadata: {name: shop}, a: 1}, {kind: Service, metadata: {name: shop}, " +
				"$patch: delete}]"),
			text: pod + marked + "«" + service + "→»",
			once: true,
		},
		{
			name:   "before the move",
			config: toProd + "\n" + patchFor("{namespace: staging}", mark),
			text:   staged + marked + object("v1", "Pod", "name: a, namespace: prod"),
		},
		{
			name:   "a Namespace before the move",
			config: toProd + "\n" + patchFor("{kind: ns, name: staging}", mark),
			text:   object("v1", "Namespace", "name: "+moves) + marked,
		},
		{
			name:   "after an earlier move",
			config: toProd + "\n" + patchFor("{name: shop, namespace: staging}", mark),
			text:   object("v1", "Pod", "name: shop, namespace: prod") + marked,
		},
		{
			name:   "a deletion spares its namesake",
			config: toProd + "\n" + patchFor("{name: shop, namespace: staging}", "$patch: delete"),
			text: "«" + object("v1", "Pod", "name: shop, namespace: staging") + "→»" +
				object("v1", "Pod", "name: shop, namespace: prod"),
		},
		{
			name:   "no match",
			config: patchFor("{kind: Pod, name: cart}", mark),
			text:   pod,
			says:   "render/unmatched-patch: the patch for {kind: Pod, name: cart} matches no object",
		},
		{
			name:   "an ambiguous kind",
			config: patchFor("{kind: widgets}", mark),
			text:   crd("Cluster", "{}") + strings.ReplaceAll(crd("Cluster", "{}"), ".com", ".org"),
			says:   "widget.example.com or widget.example.org",
		},
	})
}

func TestBadPatchNamesItsCause(t *testing.T) {
	for config, want := range map[string]string{
		"patches: [{}]":                                  "patches[0]: give either patch or path",
		"patches: [{path: absent.yaml}]":                 "absent.yaml: ",
		"patches: [{patch: 'a: b'}]":                     "needs kind and metadata.name",
		"patches: [{patch: '- {op: remove, path: /a}'}]": "needs a target",
		patchAll("patch.yaml"):                           "name a file with path",
		patchAll("# nothing"):                            "the patch is empty",
		patchAll("a: 1\na: 2"):                           "line 2: duplicate key",
		patchAll("- {op: delete, path: /a}"):             "operation 0: op",
		patchAll("- {op: add, path: a, value: b}"):       "must start with /",
		patchAll("- {op: add, path: /a}"):                "add needs a value",
		patchAll("- {op: move, from: /a, path: /a/b}"):   "cannot move into itself",
		patchFor("{labelSelector: 'a in b'}", "a: b"):    "target labelSelector",
	} {
		if _, said := renderText(configOf(t, config), pod); !strings.Contains(said, want) {
			t.Errorf("%s: said %q, want %q", config, said, want)
		}
	}
}
