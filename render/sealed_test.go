package render

import "testing"

func TestSeals(t *testing.T) {
	const record = "sops: {mac: 'ENC[sum]'}\n"
	secret := func(metadata string) string { return object("v1", "Secret", metadata) + "data: {a: 'ENC[a]'}\n" }
	sealed := func(metadata string) string {
		return object("bitnami.com/v1alpha1", "SealedSecret", metadata) + "spec: {encryptedData: {a: b}}\n"
	}
	const rename = `patches: [{target: {}, patch: "- {op: replace, path: /metadata/name, value: b}"}]`
	check(t, []testCase{
		{name: "SOPS", config: toProd, text: secret("name: a, namespace: "+moves) + record, says: "render/sealed"},
		{name: "SOPS, unchanged", config: toProd, text: secret("name: a, namespace: prod") + record},
		{
			name:   "a checksum of the encrypted values alone",
			config: toProd,
			text:   secret("name: a, namespace: "+moves) + "sops: {mac: 'ENC[sum]', mac_only_encrypted: true}\n",
		},
		{
			name:   "part of a SOPS file dropped",
			config: "drop: [secret]",
			text:   pod + record + "«" + secret("name: a") + record + "→»",
			says:   "render/sealed",
		},
		{
			name:   "a SOPS file sorted",
			config: "order: install",
			text:   pod + record + secret("name: a") + record,
			says:   "render/sealed",
		},
		{
			name:   "all of a SOPS file dropped",
			config: "drop: [secret]",
			text:   "«" + secret("name: a") + record + secret("name: b") + record + "→»",
		},

		{
			name:   "strict",
			config: toProd,
			text:   sealed("name: a, namespace: " + moves),
			says:   `sealed for namespace "staging"`,
		},
		{name: "strict, renamed", config: rename, text: sealed("name: «a→b»"), says: "render/sealed"},
		{
			name:   "namespace-wide, renamed",
			config: rename,
			text:   sealed("name: «a→b», annotations: {sealedsecrets.bitnami.com/namespace-wide: 'true'}"),
		},
		{
			name:   "cluster-wide",
			config: toProd,
			text: sealed("name: a, namespace: " + moves +
				", annotations: {sealedsecrets.bitnami.com/cluster-wide: 'true'}"),
		},
	})
}

func TestDuplicateKeysBothStay(t *testing.T) {
	const says = "yaml/duplicate-key"
	check(t, []testCase{
		{
			name:   "elsewhere",
			config: toProd,
			says:   says,
			text:   object("v1", "Pod", "name: a"+gains) + "spec: {hostname: a}\nspec: {subdomain: b}\n",
		},
		{
			name:   "the edited one",
			config: toProd,
			says:   says,
			text:   object("v1", "Pod", "name: a, namespace: first, namespace: "+moves),
		},
		{
			name:   "under a merge",
			config: toProd,
			says:   says,
			text:   object("v1", "Pod", "name: a"+gains) + "spec: {hostname: a, <<: {hostname: b}}\n",
		},
		{
			name:   "removed",
			config: patchAll("spec: {hostname: null}"),
			says:   says,
			text:   pod + "spec: {«hostname: a, hostname: b, →»subdomain: c}\n",
		},
	})
}

func TestPatchesMeetARenamedObject(t *testing.T) {
	check(t, []testCase{{
		name: "in order", once: true, text: object("v1", "Pod", "name: «a→b»") + "«→spec:\n  hostname: b\n»",
		config: `patches: [{target: {name: a}, patch: "- {op: replace, path: /metadata/name, value: b}"}, ` +
			`{target: {name: b}, patch: "spec:\n  hostname: b"}]`,
	}})
}
