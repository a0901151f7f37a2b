package argocd

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// set generates the Applications of an ApplicationSet, which make up its unit.
type set struct {
	*fill.Set
	cluster *gitops.Cluster
	// secrets register the clusters. Without any, standIns has those that take their place, by their aliases.
	secrets  []clusterSecret
	standIns map[string]standIn
	// searches are the generators and selectors that have looked for something, and found says which of them matched.
	searches []search
	found    map[*yaml.Node]bool
	// matched has what each list of patterns has come to, since a matrix may ask often.
	matched  map[string][]string
	searched []searchedTree

	applications []generated
	// noted says what is wrong with the set, and whether Applications are missing for that.
	noted unit.Built
}

// search is a generator or a selector, with its finding for when it matches nothing.
type search struct {
	settings *yaml.Node
	empty    func(settings *yaml.Node) finding.Finding
}

// generated is an Application, and where it comes from.
type generated struct {
	application, generator *yaml.Node
	// alias is that of its stand-in. It is empty if it has none.
	alias string
}

func (g generated) spec() *yaml.Node { return yamlnode.Get(g.application, "spec") }

func newSet(cluster *gitops.Cluster, o gitops.Object, secrets []clusterSecret) *set {
	return &set{
		Set:      fill.NewSet(cluster, o, dialect),
		cluster:  cluster,
		secrets:  secrets,
		standIns: map[string]standIn{},
		found:    map[*yaml.Node]bool{},
		matched:  map[string][]string{},
	}
}

// followSet generates at once, since only the Applications tell which folders are named.
// It does so again only if the cluster has got other cluster Secrets since it was last asked.
func followSet(cluster *gitops.Cluster, o gitops.Object) gitops.Lead {
	type setIn struct {
		cluster *gitops.Cluster
		node    *yaml.Node
	}
	type result struct {
		set  *set
		lead gitops.Lead
	}
	latest, _ := load.Once(cluster.Input, setIn{cluster, o.Node}, func() (*result, error) { return &result{}, nil })
	var secrets []clusterSecret
	if hasClusters(o.Spec("generators")) {
		secrets = clusterSecrets(cluster, o)
	}
	if latest.set != nil {
		if slices.EqualFunc(latest.set.secrets, secrets, func(a, b clusterSecret) bool { return yamlnode.Equal(a.Node, b.Node) }) {
			return latest.lead
		}
		latest.set.Release()
	}
	latest.set = newSet(cluster, o, secrets)
	latest.lead = latest.set.follow()
	return latest.lead
}

func (s *set) follow() gitops.Lead {
	err := s.generateAll()
	lead := gitops.Lead{
		Last:      hasClusters(s.Spec("generators")), // another unit may have the cluster Secrets
		Namespace: s.Namespace(),
		Apply:     unit.Applying{Mode: unit.Replacing}, // the controller creates and updates them itself
		Build:     func() (unit.Built, error) { return s.built(), err },
		Paths:     s.paths,
	}
	for _, g := range s.applications {
		lead.Folders = append(lead.Folders, foldersOf(s.cluster, g.spec())...)
	}
	return lead
}

// generateAll runs every generator, also after one has failed. Only going over a limit stops it.
func (s *set) generateAll() error {
	if err := s.chooseSyntax(); err != nil {
		return s.note(err)
	}
	for _, generator := range yamlnode.Items(s.Spec("generators")) {
		if err := s.addApplicationsOfEachType(generator); err != nil {
			return err
		}
		if s.IsOverLimit() {
			s.applications, s.searches = nil, nil
			s.Discard()
			return nil
		}
	}
	s.Keep()
	s.dropNamesakes()
	s.reportEmptySearches()
	return s.allowForOtherClusters()
}

// note keeps a fault as a finding, and gives any other error back.
func (s *set) note(err error) error {
	why, isFault := errors.AsType[finding.Finding](err)
	if !isFault {
		return err
	}
	if isDueToUnknown(why) && !s.IsOverLimit() {
		why = dependsOnCluster(s.Trees, why.Location(), why.Message()+why.Location().StandsFor, s.Name())
	}
	s.leaveOut(why)
	return nil
}

func (s *set) leaveOut(why finding.Finding) {
	s.noted.Findings = append(s.noted.Findings, why)
	s.noted.Missing = unit.SomeObjects
}

// addApplicationsOfEachType takes an entry with several types for as many generators, as Argo CD does outside a matrix or a merge.
func (s *set) addApplicationsOfEachType(generator *yaml.Node) error {
	types := typesOf(generator)
	if len(types) == 0 {
		f := s.Fault(finding.EmptyGenerator, generator, "the generator is empty, so it makes no Application")
		s.noted.Findings = append(s.noted.Findings, f.WithHelp("give it a type, such as list or clusters"))
	}
	for i, name := range types {
		single := generator
		if len(types) > 1 {
			single = s.Without(generator, slices.Concat(types[:i], types[i+1:])...)
		}
		if err := s.note(s.addApplications(single, yamlnode.Get(generator, name))); err != nil || s.IsOverLimit() {
			return err
		}
	}
	return nil
}

func (s *set) addApplications(generator, settings *yaml.Node) error {
	template := mergeTemplates(s.Trees, s.Spec("template"), yamlnode.Get(settings, "template"))
	sets, err := s.generate(generator, scope{})
	if err == nil {
		err = s.SpendObjects(generator, len(sets))
	}
	if err != nil {
		s.noteMayRead(deployer.ArgoSources(yamlnode.Get(template, "spec")))
		return err
	}
	var made []generated
	for _, parameters := range sets {
		application, err := s.instantiate(template, parameters)
		if err == nil {
			made = append(made, s.generated(application, generator, parameters))
		} else if err := s.note(err); err != nil || s.IsOverLimit() {
			return err
		}
	}
	if len(s.secrets) == 0 {
		made = s.dropUnlikely(made)
	}
	s.applications = append(s.applications, made...)
	return nil
}

func (s *set) generated(application, generator, parameters *yaml.Node) generated {
	if len(s.standIns) == 0 {
		return generated{application: application, generator: generator}
	}
	sources := slices.Clone(deployer.ArgoSources(yamlnode.Get(application, "spec")))
	s.noteMayRead(slices.DeleteFunc(sources, func(source *yaml.Node) bool { return decisiveUnknown(source) == nil }))
	return generated{application: s.withAliases(application), generator: generator, alias: aliasIn(parameters)}
}

// allowForOtherClusters notes the folders that the set would name for a cluster whose Secret is not at hand, if it takes none that is.
func (s *set) allowForOtherClusters() error {
	if len(s.secrets) == 0 || len(s.applications) > 0 {
		return nil
	}
	blind := newSet(s.cluster, s.Object, nil)
	err := blind.generateAll()
	blind.Release()
	for _, g := range blind.applications {
		blind.noteMayRead(deployer.ArgoSources(g.spec()))
	}
	s.noted.MayRead = append(s.noted.MayRead, blind.noted.MayRead...)
	return err
}

// dropNamesakes reports Applications of one name. Those of different stand-ins need not both exist, and get a number.
func (s *set) dropNamesakes() {
	named := map[string][]generated{}
	var kept []generated
	for _, g := range s.applications {
		name := yamlnode.Get(g.application, "metadata", "name")
		earlier := named[yamlnode.Text(name)]
		clashes := func(other generated) bool {
			return other.alias == g.alias && (g.alias == "" || other.generator == g.generator)
		}
		if name != nil && slices.ContainsFunc(earlier, clashes) {
			f := s.Invalid(s.Spec("template", "metadata", "name"), "two Applications get the name %q", name.Value)
			s.leaveOut(f.WithHelp("put into the name a parameter that tells them apart"))
			continue
		}
		named[yamlnode.Text(name)] = append(earlier, g)
		if name != nil && len(earlier) > 0 {
			numbered := s.MadeFrom(name, yamlnode.NewString(fmt.Sprintf("%s-%d", name.Value, len(earlier)+1)))
			g.application = s.Merge(g.application, yamlnode.MappingOf("metadata", yamlnode.MappingOf("name", numbered)))
		}
		kept = append(kept, g)
	}
	s.applications = kept
}

// noteSearch records whether a generator or a selector matched. In a matrix, one match in all its rounds is enough.
func (s *set) noteSearch(settings *yaml.Node, matches bool, empty func(*yaml.Node) finding.Finding) {
	if _, known := s.found[settings]; !known {
		s.searches = append(s.searches, search{settings, empty})
	}
	s.found[settings] = s.found[settings] || matches
}

func (s *set) reportEmptySearches() {
	for _, search := range s.searches {
		if !s.found[search.settings] {
			s.noted.Findings = append(s.noted.Findings, search.empty(search.settings))
		}
	}
}

func (s *set) built() unit.Built {
	var applications []*yaml.Node
	for _, g := range s.applications {
		applications = append(applications, g.application)
	}
	hasPlaceholders := firstUnknown(yamlnode.NewList(applications...)) != nil
	built := unit.Merge(s.noted, s.Built(applications, s.Spec("template")), unit.Built{Placeholders: hasPlaceholders})
	for _, tree := range s.searched {
		built = tree.Blame(built, s.Object, tree.generator)
	}
	return built
}
