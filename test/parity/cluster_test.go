//go:build parity

package parity

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"

	"github.com/slipway-krm/slipway/openapi"
)

// cluster is an API server and its etcd, on loopback, with no controllers and no nodes.
type cluster struct {
	url, token string
	client     *http.Client
	version    string
	catalog    *openapi.Catalog
}

// answer is the server's reply to one request.
type answer struct {
	Accepted bool
	Message  string   `json:",omitempty"`
	Warnings []string `json:",omitempty"`
	body     []byte
}

func startCluster(t *testing.T, binary string) *cluster {
	dir := t.TempDir()
	etcd := "http://127.0.0.1:" + freePort(t)
	peer := "http://127.0.0.1:" + freePort(t)
	port := freePort(t)
	c := &cluster{url: "https://127.0.0.1:" + port, token: rand.Text()}
	privateKey := x509.MarshalPKCS1PrivateKey(must(rsa.GenerateKey(rand.Reader, 2048)))
	key := writeFile(t, dir, "accounts.key", pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: privateKey}))
	tokens := writeFile(t, dir, "tokens.csv", []byte(c.token+",parity,1,system:masters\n"))
	start(t, "etcd", "--data-dir="+filepath.Join(dir, "etcd"), "--unsafe-no-fsync", "--log-level=error",
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	start(t, binary, "--etcd-servers="+etcd,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+port,
		"--cert-dir="+dir, "--token-auth-file="+tokens,
		"--service-account-key-file="+key, "--service-account-signing-key-file="+key, "--service-account-issuer=parity",
		"--service-cluster-ip-range=10.96.0.0/16", "--endpoint-reconciler-type=none", "--watch-cache=false",
		"--allow-privileged", "--runtime-config=api/all=true")
	eventually(t, "the server is ready", func() bool {
		certificate, err := os.ReadFile(filepath.Join(dir, "apiserver.crt"))
		roots := x509.NewCertPool()
		if err != nil || !roots.AppendCertsFromPEM(certificate) {
			return false
		}
		transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
		c.client = &http.Client{Timeout: time.Minute, Transport: transport}
		reply, err := c.try(http.MethodGet, "/readyz", "", nil)
		return err == nil && reply.Accepted
	})
	var info version.Info
	if err := json.Unmarshal(c.send(http.MethodGet, "/version", "", nil).body, &info); err != nil {
		t.Fatal(err)
	}
	c.version = info.Major + "." + strings.TrimSuffix(info.Minor, "+")
	if info.Minor == "" { // a plain `go build` stamps no version
		c.version = ""
	}
	c.catalog = must(openapi.NewCatalog(c.version))
	c.version = c.catalog.KubernetesVersion().String()
	if err := c.catalog.Load(clusterState); err != nil {
		t.Fatal(err)
	}
	return c
}

func freePort(t *testing.T) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func writeFile(t *testing.T, dir, name string, content []byte) string {
	file := filepath.Join(dir, name)
	if err := os.WriteFile(file, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// start runs a program until the test ends, and shows its last words if it ends by itself.
func start(t *testing.T, program string, args ...string) {
	var log bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stderr = &log
	if err := command.Start(); err != nil {
		t.Fatalf("%v; see docs/figures.md", err)
	}
	t.Cleanup(func() {
		if err := command.Wait(); command.ProcessState.Exited() {
			t.Errorf("%s ended early: %v\n%s", program, err, log.Bytes()[max(0, log.Len()-2000):])
		}
	})
}

func eventually(t *testing.T, what string, holds func() bool) {
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (c *cluster) try(method, route, contentType string, body []byte) (answer, error) {
	request := must(http.NewRequest(method, c.url+route, bytes.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", contentType)
	response, err := c.client.Do(request)
	if err != nil {
		return answer{}, err
	}
	reply := answer{
		Accepted: response.StatusCode < 300,
		Warnings: response.Header.Values("Warning"),
		body:     must(io.ReadAll(response.Body)),
	}
	var status metav1.Status
	if !reply.Accepted {
		if reply.Message = string(reply.body); json.Unmarshal(reply.body, &status) == nil {
			reply.Message = status.Message
		}
	}
	return reply, response.Body.Close()
}

func (c *cluster) send(method, route, contentType string, body []byte) answer {
	reply, err := c.try(method, route, contentType, body)
	if errors.Is(err, io.EOF) { // the server hangs up when its validation panics
		return answer{Message: err.Error()}
	}
	return must(reply, err)
}

// collection is the route of a fixture's kind. A changed copy goes where its fixture would.
func (c *cluster) collection(o object) string {
	route := "/apis/" + o.GetAPIVersion()
	if o.GetAPIVersion() == "v1" {
		route = "/api/v1"
	}
	if o.GetNamespace() != "" {
		route += "/namespaces/" + o.GetNamespace()
	}
	return route + "/" + c.catalog.Lookup(o.GroupVersionKind()).Plural
}

func (c *cluster) pathOf(o object) string { return path.Join(c.collection(o), o.GetName()) }

func (c *cluster) serves(o object) bool {
	return c.catalog.Lookup(o.GroupVersionKind()) != nil &&
		c.send(http.MethodGet, c.collection(o)+"?limit=1", "", nil).Accepted
}

func (c *cluster) patch(route, patch string) answer {
	return c.send(http.MethodPatch, route, "application/merge-patch+json", []byte(patch))
}

// remove takes off the finalizers too, since no controller will.
func (c *cluster) remove(o object) {
	c.send(http.MethodDelete, c.pathOf(o)+"?gracePeriodSeconds=0", "", nil)
	c.patch(c.pathOf(o), `{"metadata": {"finalizers": null}}`)
}
