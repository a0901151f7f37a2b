package deploy

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/wildcard"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// project is what an AppProject permits.
type project struct {
	cluster      string
	destinations []allowedDestination
	sources      []pattern
	// kinds has the lists for clusterWide and for namespaced kinds.
	kinds map[string]kindLists
	// namespace is Argo CD's own namespace, if it is known.
	namespace string
	// sourceNamespaces are the other namespaces that may have Applications of this project.
	sourceNamespaces []string
	// isUnknown means that an overlay, a variable or a chart's values may still change the project.
	isUnknown bool
}

type allowedDestination struct{ server, name, namespace pattern }

// pattern is a wildcard pattern. With a leading !, it denies what the wildcard matches, and matches everything else.
type pattern struct {
	text        string
	denies      bool
	matchesGlob func(string) bool
}

func newPattern(text string, compile func(string) func(string) bool) pattern {
	glob, denies := strings.CutPrefix(text, "!")
	return pattern{text: text, denies: denies, matchesGlob: compile(glob)}
}

func (p pattern) matches(value string) bool { return p.text == "*" || p.matchesGlob(value) != p.denies }

func newProject(e *index.Entry) *project {
	o := e.Object()
	p := projectOf(o.Get("spec"))
	p.namespace = knownNamespace(e)
	p.isUnknown = placeholder.In(string(yamlnode.AppendJSON(nil, o.Node)), placeholder.Variable)
	if !e.IsExisting() {
		p.cluster = e.Unit().Cluster
		p.isUnknown = p.isUnknown || e.Unit().Missing == unit.TheBuild || e.Unit().DependsOnMissingValues()
	}
	return p
}

func projectOf(spec *yaml.Node) *project {
	p := &project{
		kinds: map[string]kindLists{
			clusterWide: kindListsIn(spec, clusterWide),
			namespaced:  kindListsIn(spec, namespaced),
		},
		sourceNamespaces: yamlnode.Texts(yamlnode.Get(spec, "sourceNamespaces")),
	}
	for _, entry := range yamlnode.Items(yamlnode.Get(spec, "destinations")) {
		field := func(key string) pattern { return newPattern(yamlnode.TextAt(entry, key), wildcard.Text) }
		p.destinations = append(p.destinations, allowedDestination{
			server:    field("server"),
			name:      field("name"),
			namespace: field("namespace"),
		})
	}
	for _, entry := range yamlnode.Items(yamlnode.Get(spec, "sourceRepos")) {
		url, denies := strings.CutPrefix(entry.Value, "!")
		url = normalizeURL(url)
		if denies {
			url = "!" + url
		}
		p.sources = append(p.sources, newPattern(url, wildcard.Path))
	}
	return p
}

// matchesCluster reports whether the entry matches a destination's cluster by its server, and by its name.
// If the entry has a server and the destination only a name, or the reverse, it assumes a match,
// since only Argo CD knows which go together.
func (a allowedDestination) matchesCluster(d deployer.ArgoDestination) (byServer, byName bool) {
	if d.Name == deployer.ArgoLocalName {
		d.Server = deployer.ArgoLocalServer
	}
	matches := func(p pattern, value string) bool { return p.text != "" && (value == "" || p.matches(value)) }
	return matches(a.server, d.Server), matches(a.name, d.Name)
}

func (p *project) hasCluster(d deployer.ArgoDestination) bool {
	return slices.ContainsFunc(p.destinations, func(a allowedDestination) bool {
		byServer, byName := a.matchesCluster(d)
		return byServer || byName
	})
}

// permits reports whether some entry matches a destination, and none denies it.
func (p *project) permits(d deployer.ArgoDestination) (permitted bool) {
	for _, a := range p.destinations {
		byServer, byName := a.matchesCluster(d)
		byNamespace := a.namespace.matches(d.Namespace)
		switch {
		case (byServer || byName) && byNamespace:
			permitted = true
		case a.name.denies && !byName,
			a.server.denies && !byServer && byNamespace,
			a.namespace.denies && !byNamespace && byServer && d.Server != "":
			return p.isUnknown
		}
	}
	return permitted || p.isUnknown
}

// permitsSource reports whether the project permits a repository.
// A project without sourceRepos is assumed to get its repositories from Secrets.
func (p *project) permitsSource(url string) bool {
	url = normalizeURL(url)
	isDenied := slices.ContainsFunc(p.sources, func(source pattern) bool {
		return source.denies && !source.matches(url)
	})
	isListed := slices.ContainsFunc(p.sources, func(source pattern) bool { return source.matches(url) })
	return p.isUnknown || len(p.sources) == 0 || isListed && !isDenied
}

// permitsApplicationIn reports whether the project's Applications may be in a namespace.
// A pattern between slashes is a regular expression.
func (p *project) permitsApplicationIn(namespace string) bool {
	if p.isUnknown || p.namespace == "" || namespace == p.namespace {
		return true
	}
	return slices.ContainsFunc(p.sourceNamespaces, func(pattern string) bool {
		if len(pattern) > 1 && strings.HasPrefix(pattern, "/") && strings.HasSuffix(pattern, "/") {
			isMatch, err := regexp.MatchString(pattern[1:len(pattern)-1], namespace)
			return isMatch || err != nil // Argo CD accepts more syntax than Go does
		}
		return wildcard.Text(pattern)(namespace)
	})
}

// normalizeURL returns the form in which Argo CD compares repositories. The https and ssh URLs of one stay different.
func normalizeURL(url string) string {
	url = strings.ToLower(strings.TrimSpace(url))
	if strings.Contains(url, "@") && !strings.Contains(url, "://") {
		url = strings.Replace(url, ":", "/", 1)
	}
	return strings.TrimPrefix(strings.TrimSuffix(url, ".git"), "ssh://")
}
