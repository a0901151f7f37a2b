//go:build parity

package parity

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-krm/slipway/openapi"
)

var (
	seed    = flag.Uint64("seed", 1, "the seed of the changes")
	count   = flag.Int("count-per-fixture", 30, "the changed copies to make of a small fixture; large ones get more")
	slipway = flag.String("slipway", "../../bin/slipway", "the program under test")
	server  = flag.String("server", "../../bin/kube-apiserver", "the API server, of any supported version")
	record  = flag.String("record", "", "write every case with both answers to this file, as JSON Lines")
)

// bench is what the suites share.
type bench struct {
	*cluster
	seen map[string][]any
	*tally
}

func TestParity(t *testing.T) {
	b := &bench{cluster: startCluster(t, *server), seen: map[string][]any{}, tally: newTally(t)}
	b.furnish(t)
	m := b.mutator(t)
	m.learn(loadFixtures("*/*"))
	if err := m.learnEnums(b.send(http.MethodGet, "/openapi/v2", "", nil).body); err != nil {
		t.Fatal(err)
	}
	b.suite(t, "builtin", b.fixtures("builtin/*", "shop"), b.creates(1, anywhere))
	b.suite(t, "custom", b.fixtures("custom/*", "shop"), b.creates(5, anywhere))
	b.suite(t, "openapi-v2", b.fixtures("custom/*", "shop"), b.published("v2"))
	b.suite(t, "openapi-v3", b.fixtures("custom/*", "shop"), b.published("v3"))
	b.suite(t, "podsecurity", slices.Concat(
		b.fixtures("admission/restricted", "baseline", "restricted", "pinned"),
		b.fixtures("builtin/pods", "baseline"),
	), b.creates(1, func(path string) bool { return strings.Contains(path, "spec.") }))
	b.suite(t, "policies", b.fixtures("admission/*", "governed", "advised"), b.creates(1, anywhere))
	b.suite(t, "limits", b.fixtures("limits/*", "rationed"), b.creates(3, anywhere))
	b.suite(t, "mutations", slices.Concat(
		b.fixtures("limits/*", "adopted"),
		b.fixtures("admission/governed", "adopted"),
	), b.creates(1, anywhere))
	b.suite(t, "updates", slices.Concat(
		b.fixtures("builtin/[^e]*", "shop"),
		b.fixtures("custom/*", "shop"),
		b.fixtures("admission/restricted", "restricted", "governed"),
		b.fixtures("limits/*", "adopted"),
	), b.updates)
	b.suite(t, "cluster-updates", b.fixtures("cluster/*", "shop"), func(t *testing.T, stored object) {
		b.updatesOf(t, b.mutator(t), serverSide, stored, nil, *count)
	})
	b.print(b.version)
}

func anywhere(string) bool { return true }

// furnish stores the cluster's state, and waits until it has effect.
func (b *bench) furnish(t *testing.T) {
	state := loadFixtures("cluster/namespaces", "cluster/c*", "cluster/limits", "cluster/mutations", "cluster/policies")
	for _, o := range state {
		if reply := b.apply(o, ""); !reply.Accepted {
			t.Fatalf("cannot store %s: %s", o.GetName(), reply.Message)
		}
		b.standInForControllers(o)
	}
	for _, o := range b.fixtures("limits/*", "adopted", "rationed") {
		isAccepted := func() bool { return b.dryCreate(o, o).Accepted }
		eventually(t, "admission accepts "+o.GetKind()+" in "+o.GetNamespace(), isAccepted)
	}
	for _, o := range b.fixtures("admission/*", "governed") {
		if field := map[string]string{"Oven": "decks", "Deployment": "replicas"}[o.GetKind()]; field != "" {
			eventually(t, "a valid "+o.GetKind()+" is accepted", func() bool { return b.dryCreate(o, o).Accepted })
			o.Object["spec"].(map[string]any)[field] = int64(7)
			isDenied := func() bool { return strings.Contains(b.dryCreate(o, o).Message, "denied request") }
			eventually(t, "a policy refuses too many "+field, isDenied)
		}
	}
}

// standInForControllers gives a namespace its default account, and a quota its status.
func (b *bench) standInForControllers(o object) {
	switch o.GetKind() {
	case "Namespace":
		b.apply(accountNamed(o.GetName(), "default"), "")
	case "ResourceQuota":
		hard, _, _ := unstructured.NestedMap(o.Object, "spec", "hard")
		used := map[string]any{}
		for name := range hard {
			used[name] = "0"
		}
		status := map[string]any{"status": map[string]any{"hard": hard, "used": used}}
		b.patch(b.pathOf(o)+"/status", string(must(json.Marshal(status))))
	}
}

// fixtures gives each namespaced fixture once for each namespace, unless it names its own.
func (b *bench) fixtures(pattern string, namespaces ...string) (objects []object) {
	for _, namespace := range namespaces {
		for _, o := range loadFixtures(pattern) {
			if o.GetNamespace() == "" && b.catalog.Scope(o.GroupVersionKind().GroupKind()) == openapi.Namespaced {
				o.SetNamespace(namespace)
			}
			objects = append(objects, o)
		}
	}
	return objects
}

func (b *bench) suite(t *testing.T, name string, fixtures []object, run func(*testing.T, object)) {
	t.Run(name, func(t *testing.T) {
		b.begin(name)
		for _, o := range fixtures {
			if !b.serves(o) {
				t.Logf("the server does not serve %s %s", o.GetAPIVersion(), o.GetKind())
				continue
			}
			t.Run(strings.Trim(o.GetKind()+"-"+o.GetName()+"-"+o.GetNamespace(), "-"), func(t *testing.T) { run(t, o) })
		}
	})
}

// mutator depends on the seed and the test's name alone, so that -run repeats one fixture's cases.
func (b *bench) mutator(t *testing.T) *mutator {
	return &mutator{rand.New(rand.NewPCG(*seed, uint64(crc32.ChecksumIEEE([]byte(t.Name()))))), b.catalog, b.seen}
}

func (m *mutator) copiesOf(fixture object) int { return *count * (1 + len(m.fields(fixture))/40) }

// changedCopies applies the fixture in both ways, and its copies in each way by turns.
func (b *bench) changedCopies(t *testing.T, fixture object, weight int, allowed func(string) bool) []trial {
	m := b.mutator(t)
	trials := []trial{{Object: fixture}, {Object: fixture}}
	for range weight * m.copiesOf(fixture) {
		o, changes := m.mutate(fixture, allowed)
		trials = append(trials, trial{Object: o, Changes: changes})
	}
	for i := range trials {
		tr := &trials[i]
		tr.ApplyMode = ways[i%len(ways)]
		tr.Server = b.dryApplyNew(tr.ApplyMode, fixture, tr.Object)
		b.askForPod(tr)
	}
	return trials
}

const existing = "--existing=" + clusterState

func (b *bench) creates(weight int, allowed func(string) bool) func(*testing.T, object) {
	return func(t *testing.T, fixture object) {
		b.compare(t, b.version, b.changedCopies(t, fixture, weight, allowed), existing)
	}
}

// published gives Slipway the server's OpenAPI document in place of the CRDs.
func (b *bench) published(version string) func(*testing.T, object) {
	return func(t *testing.T, fixture object) {
		route := "/openapi/" + version
		trials := b.changedCopies(t, fixture, 2, anywhere)
		if version == "v3" {
			route += "/apis/" + fixture.GetAPIVersion()
		}
		for i := range trials {
			trials[i].Server.Warnings = nil     // no document says that a version is deprecated
			trials[i].Inexact = version == "v2" // it leaves out defaults and much else
		}
		document := writeFile(t, t.TempDir(), "openapi.json", b.send(http.MethodGet, route, "", nil).body)
		b.compare(t, b.version, trials, "--schemas="+document)
	}
}

// updatable leaves an object's identity alone.
func updatable(path string) bool {
	identity := []string{"name", "uid", "resourceVersion", "managedFields"}
	return !slices.ContainsFunc(identity, func(key string) bool { return strings.HasPrefix(path, ".metadata."+key) })
}

// updates stores the fixture, and then a valid variant of it, and applies changes over each.
func (b *bench) updates(t *testing.T, fixture object) {
	if fixture.GetKind() == "Namespace" {
		t.Skip("only a controller can delete it again") // cluster-updates has these
	}
	m := b.mutator(t)
	variant := fixture
	for range 10 {
		if o, _ := m.mutate(fixture, updatable); b.dryCreate(fixture, o).Accepted {
			variant = o
			break
		}
	}
	for _, w := range ways {
		for _, stored := range []object{fixture, variant} {
			if reply := b.applyIn(w, stored, ""); !reply.Accepted {
				t.Logf("not stored: %s", reply.Message)
				continue
			}
			if stored.GetKind() == "PersistentVolumeClaim" {
				b.bind(stored)
			}
			b.updatesOf(t, m, w, stored, fixture, m.copiesOf(fixture)/6)
			b.remove(stored)
		}
	}
}

// bind gives a claim the status that Slipway assumes of an earlier render.
func (b *bench) bind(claim object) {
	size, _, _ := unstructured.NestedFieldNoCopy(claim.Object, "spec", "resources", "requests", "storage")
	status := fmt.Sprintf(`{"status": {"phase": "Bound", "capacity": {"storage": "%v"}}}`, size)
	b.patch(b.pathOf(claim)+"/status", status)
}

// updatesOf gives Slipway the previous state in three forms: as it was rendered,
// and as kubectl gets it with and without its managed fields.
func (b *bench) updatesOf(t *testing.T, m *mutator, w applyMode, stored, fixture object, copies int) {
	trials := []trial{{Object: stored}}
	if fixture != nil && fixture != stored {
		trials = append(trials, trial{Object: fixture})
	}
	for range copies {
		// Server-side apply alone turns a mapping that it empties into null.
		if o, changes := m.mutate(stored, updatable); emptyMappings(o) <= emptyMappings(stored) {
			trials = append(trials, trial{Object: o, Changes: changes})
		}
	}
	for i, tr := range trials {
		if trials[i].Server = b.applyIn(w, tr.Object, dryRun); !trials[i].Server.Accepted {
			continue
		}
		// An apply lets a few malformed values through that every other request refuses.
		if reply := b.dryCreate(stored, tr.Object); strings.Contains(reply.Message, "cannot be handled as") {
			trials[i].Server = reply
		}
	}
	live := decode(b.send(http.MethodGet, b.pathOf(stored), "", nil).body)
	bare := live.DeepCopy()
	bare.SetManagedFields(nil)
	for _, previous := range []object{stored, live, bare} {
		if previous == bare && (w == clientSide || stored.Object["stringData"] != nil) {
			// A client does not read managed fields, and without them nothing tells which keys came through stringData.
			continue
		}
		for i := range trials {
			trials[i].ApplyMode = w
			trials[i].Previous = previous
			trials[i].Inexact = previous == bare
		}
		b.compare(t, b.version, trials, existing)
	}
}

func emptyMappings(o object) int { return bytes.Count(must(o.MarshalJSON()), []byte("{}")) }
