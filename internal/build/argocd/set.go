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
	// secrets are the Secrets that register clusters.
	secrets []clusterSecret
	// stubs has the stub clusters, by their aliases.
	stubs map[string]stubCluster
	// searches lists the generators and selectors that have looked for something.
	searches []search
	// found says, by its settings, whether a search has matched anything.
	found map[*yaml.Node]bool
	// matched caches the paths that each list of patterns matches, since a matrix may ask often.
	matched map[string][]string
	// searched lists the trees that git generators have searched.
	searched []searchedTree

	applications []generated
	// extra is merged into the build. It has the set's findings, and says whether Applications are missing.
	extra unit.Built
}

// search is a generator or a selector, with the function that makes its finding if it matches nothing.
type search struct {
	settings *yaml.Node
	empty    func(settings *yaml.Node) finding.Finding
}

// generated is an Application, with the generator that it comes from.
type generated struct {
	application, generator *yaml.Node
	// alias names the stub cluster that it was generated for. It is "" if there is none.
	alias string
}

func (g generated) spec() *yaml.Node { return yamlnode.Get(g.application, "spec") }

func newSet(cluster *gitops.Cluster, o gitops.Object, secrets []clusterSecret) *set {
	return &set{
		Set:     fill.NewSet(cluster, o, terms),
		cluster: cluster,
		secrets: secrets,
		stubs:   map[string]stubCluster{},
		found:   map[*yaml.Node]bool{},
		matched: map[string][]string{},
	}
}

// followSet generates the Applications right away, since only they tell which folders the set names.
// The result is cached until the cluster Secrets change.
func followSet(cluster *gitops.Cluster, o gitops.Object) gitops.UnitSpec {
	type cacheKey struct {
		cluster *gitops.Cluster
		node    *yaml.Node
	}
	type result struct {
		set  *set
		spec gitops.UnitSpec
	}
	latest, _ := load.Once(cluster.Input, cacheKey{cluster, o.Node}, func() (*result, error) { return &result{}, nil })
	var secrets []clusterSecret
	if hasClusters(o.Spec("generators")) {
		secrets = clusterSecrets(cluster, o)
	}
	if latest.set != nil {
		isSame := func(a, b clusterSecret) bool { return yamlnode.Equal(a.Node, b.Node) }
		if slices.EqualFunc(latest.set.secrets, secrets, isSame) {
			return latest.spec
		}
		latest.set.Refund()
	}
	latest.set = newSet(cluster, o, secrets)
	latest.spec = latest.set.follow()
	return latest.spec
}

func (s *set) follow() gitops.UnitSpec {
	err := s.generateAll()
	spec := gitops.UnitSpec{
		BuildLast:  hasClusters(s.Spec("generators")), // another unit may have the cluster Secrets
		Namespace:  s.Namespace(),
		Apply:      unit.ApplyOptions{Mode: unit.Replacing}, // the controller creates and updates them itself
		Build:      func() (unit.Built, error) { return s.built(), err },
		FileFields: s.fileFields,
	}
	for _, g := range s.applications {
		spec.Folders = append(spec.Folders, foldersOf(s.cluster, g.spec())...)
	}
	return spec
}

// generateAll runs every generator. It goes on after one has failed, unless a limit is exceeded.
func (s *set) generateAll() error {
	if err := s.chooseSyntax(); err != nil {
		return s.report(err)
	}
	for _, generator := range yamlnode.Items(s.Spec("generators")) {
		if err := s.addApplicationsOfEachType(generator); err != nil {
			return err
		}
		if s.IsOverLimit() {
			s.applications = nil
			s.searches = nil
			s.Discard()
			return nil
		}
	}
	s.Commit()
	s.dropDuplicateNames()
	s.reportEmptySearches()
	return s.allowForOtherClusters()
}

// report records an error that is a finding, and returns any other error.
func (s *set) report(err error) error {
	why, isFault := errors.AsType[finding.Finding](err)
	if !isFault {
		return err
	}
	if isDueToUnknown(why) && !s.IsOverLimit() {
		why = dependsOnCluster(s.Object, why.Location(), why.Message()+why.Location().ProxyFor, s.Name())
	}
	s.reportGap(why)
	return nil
}

func (s *set) reportGap(why finding.Finding) {
	s.extra.Findings = append(s.extra.Findings, why)
	s.extra.Missing = unit.SomeObjects
}

// addApplicationsOfEachType treats an entry with several types as that many generators,
// as Argo CD does outside a matrix or a merge.
func (s *set) addApplicationsOfEachType(generator *yaml.Node) error {
	types := typesOf(generator)
	if len(types) == 0 {
		f := s.FindingAt(finding.EmptyGenerator, generator, "the generator is empty, so it makes no Application")
		s.extra.Findings = append(s.extra.Findings, f.WithHelp("give it a type, such as list or clusters"))
	}
	for i, name := range types {
		single := generator
		if len(types) > 1 {
			single = s.Without(generator, slices.Concat(types[:i], types[i+1:])...)
		}
		err := s.addApplications(single, yamlnode.Get(generator, name))
		if err = s.report(err); err != nil || s.IsOverLimit() {
			return err
		}
	}
	return nil
}

func (s *set) addApplications(generator, settings *yaml.Node) error {
	template := mergeTemplates(s.NodeBuilder, s.Spec("template"), yamlnode.Get(settings, "template"))
	sets, err := s.generate(generator, scope{})
	if err == nil {
		err = s.SpendObjects(generator, len(sets))
	}
	if err != nil {
		s.recordMayRead(deployer.ArgoSources(yamlnode.Get(template, "spec")))
		return err
	}
	var made []generated
	for _, parameters := range sets {
		application, err := s.instantiate(template, parameters)
		if err == nil {
			made = append(made, s.finish(application, generator, parameters))
		} else if err := s.report(err); err != nil || s.IsOverLimit() {
			return err
		}
	}
	if len(s.secrets) == 0 {
		made = s.dropUnlikely(made)
	}
	s.applications = append(s.applications, made...)
	return nil
}

// finish makes an Application of a stub cluster valid, and records the folders that it may name.
func (s *set) finish(application, generator, parameters *yaml.Node) generated {
	if len(s.stubs) == 0 {
		return generated{application: application, generator: generator}
	}
	sources := slices.Clone(deployer.ArgoSources(yamlnode.Get(application, "spec")))
	isKnown := func(source *yaml.Node) bool { return blockingUnknown(source) == nil }
	s.recordMayRead(slices.DeleteFunc(sources, isKnown))
	return generated{application: s.withAliases(application), generator: generator, alias: aliasIn(parameters)}
}

// allowForOtherClusters handles a set that matches none of the input's cluster Secrets. It may be meant for a cluster
// whose Secret is elsewhere, so the folders that it would name for a stub cluster are recorded.
func (s *set) allowForOtherClusters() error {
	if len(s.secrets) == 0 || len(s.applications) > 0 {
		return nil
	}
	withStubs := newSet(s.cluster, s.Object, nil)
	err := withStubs.generateAll()
	withStubs.Refund()
	for _, g := range withStubs.applications {
		withStubs.recordMayRead(deployer.ArgoSources(g.spec()))
	}
	s.extra.MayRead = append(s.extra.MayRead, withStubs.extra.MayRead...)
	return err
}

// dropDuplicateNames reports and drops each Application with the name of an earlier one.
// Applications of different stub clusters need not both exist, so those are kept and numbered.
func (s *set) dropDuplicateNames() {
	named := map[string][]generated{}
	var kept []generated
	for _, g := range s.applications {
		name := yamlnode.Get(g.application, "metadata", "name")
		earlier := named[yamlnode.Text(name)]
		conflicts := func(other generated) bool {
			return other.alias == g.alias && (g.alias == "" || other.generator == g.generator)
		}
		if name != nil && slices.ContainsFunc(earlier, conflicts) {
			f := s.Invalid(s.Spec("template", "metadata", "name"), "two Applications get the name %q", name.Value)
			s.reportGap(f.WithHelp("put into the name a parameter that tells them apart"))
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

// recordSearch records whether a generator or a selector matched. In a matrix, one match in any round is enough.
func (s *set) recordSearch(settings *yaml.Node, matches bool, empty func(*yaml.Node) finding.Finding) {
	if _, known := s.found[settings]; !known {
		s.searches = append(s.searches, search{settings: settings, empty: empty})
	}
	s.found[settings] = s.found[settings] || matches
}

func (s *set) reportEmptySearches() {
	for _, search := range s.searches {
		if !s.found[search.settings] {
			s.extra.Findings = append(s.extra.Findings, search.empty(search.settings))
		}
	}
}

func (s *set) built() unit.Built {
	var applications []*yaml.Node
	for _, g := range s.applications {
		applications = append(applications, g.application)
	}
	hasPlaceholders := firstUnknown(yamlnode.NewList(applications...)) != nil
	built := unit.Merge(s.extra, s.Built(applications, s.Spec("template")))
	built.HasPlaceholders = built.HasPlaceholders || hasPlaceholders
	for _, tree := range s.searched {
		built = tree.Relocate(built, s.Object, tree.generator)
	}
	return built
}
