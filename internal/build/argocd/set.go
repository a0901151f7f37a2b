package argocd

import (
	"cmp"
	"errors"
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
	// searches are the git generators and selectors that have run, and found says which of them matched anything.
	searches []*yaml.Node
	found    map[*yaml.Node]bool
	// matched has what each list of patterns has come to, since a matrix may ask often.
	matched  map[string][]string
	searched []searchedTree

	applications []*yaml.Node
	// noted says what is wrong with the set, and whether Applications are missing for that.
	noted unit.Built
}

// followSet generates at once, since only the Applications tell which folders are named.
func followSet(cluster *gitops.Cluster, o gitops.Object) gitops.Lead {
	type setIn struct {
		cluster *gitops.Cluster
		node    *yaml.Node
	}
	lead, _ := load.Once(cluster.Input, setIn{cluster, o.Node}, func() (gitops.Lead, error) { // the build gives any error
		s := &set{Set: fill.NewSet(cluster, o, dialect), cluster: cluster, found: map[*yaml.Node]bool{}, matched: map[string][]string{}}
		err := s.generateAll()
		lead := gitops.Lead{
			Namespace: s.Namespace(),
			Apply:     unit.Applying{Mode: unit.Replacing}, // the controller creates and updates them itself
			Build:     func() (unit.Built, error) { return s.built(), err },
		}
		for _, application := range s.applications {
			lead.Folders = append(lead.Folders, foldersOf(cluster, yamlnode.Get(application, "spec"))...)
		}
		return lead, nil
	})
	return lead
}

// generateAll runs every generator, also after one has failed. Only going over a limit stops it.
func (s *set) generateAll() error {
	if err := s.chooseSyntax(); err != nil {
		return s.note(err)
	}
	for _, generator := range yamlnode.Items(s.Spec("generators")) {
		if err := s.note(s.addApplications(generator)); err != nil {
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
	return nil
}

// note keeps a fault as a finding, and gives any other error back.
func (s *set) note(err error) error {
	why, isFault := errors.AsType[finding.Finding](err)
	if !isFault {
		return err
	}
	s.leaveOut(why)
	return nil
}

func (s *set) leaveOut(why finding.Finding) {
	s.noted.Findings = append(s.noted.Findings, why)
	s.noted.Missing = unit.SomeObjects
}

func (s *set) addApplications(generator *yaml.Node) error {
	sets, err := s.generate(generator, nil)
	if err != nil {
		return err
	}
	if err := s.SpendObjects(generator, len(sets)); err != nil {
		return err
	}
	_, settings := typeOf(generator)
	template := s.Merge(s.Spec("template"), s.onlySet(yamlnode.Get(settings, "template")))
	for _, parameters := range sets {
		application, err := s.instantiate(template, parameters)
		if err == nil {
			s.applications = append(s.applications, application)
		} else if err := s.note(err); err != nil || s.IsOverLimit() {
			return err
		}
	}
	return nil
}

// onlySet leaves out the empty values of a generator's template, which do not replace those of the set's.
func (s *set) onlySet(n *yaml.Node) *yaml.Node {
	if !isSet(n) {
		return nil
	}
	if !yamlnode.IsMapping(n) {
		return n
	}
	kept := s.MadeFrom(n, yamlnode.NewMapping())
	for key, value := range yamlnode.Entries(n) {
		yamlnode.Put(kept, key, s.onlySet(value))
	}
	return kept
}

func (s *set) instantiate(template, parameters *yaml.Node) (*yaml.Node, error) {
	f := s.FillingOf(parameters)
	filled, err := f.Tree(cmp.Or(template, yamlnode.NewMapping()))
	if err != nil {
		return nil, err
	}
	if patch := s.Spec("templatePatch"); isSet(patch) {
		changes, err := f.Parsed(patch, "the templatePatch")
		if err != nil {
			return nil, err
		}
		if changes != nil && !yamlnode.IsMapping(changes) {
			return nil, s.Invalid(patch, "the templatePatch does not come to a mapping")
		}
		// A patch cannot change the project.
		filled = s.Merge(s.Merge(filled, changes), yamlnode.MappingOf("spec", yamlnode.MappingOf("project", yamlnode.Get(filled, "spec", "project"))))
	}
	metadata := s.Without(yamlnode.Get(filled, "metadata"), "namespace")
	application := yamlnode.MappingOf("apiVersion", s.Get("apiVersion"))
	yamlnode.Put(application, "kind", s.MadeFrom(s.Spec("template"), yamlnode.NewString(deployer.Application.Kind)))
	yamlnode.Put(application, "metadata", yamlnode.Put(metadata, "namespace", s.Get("metadata", "namespace")))
	return yamlnode.Put(application, "spec", yamlnode.Get(filled, "spec")), nil
}

func (s *set) dropNamesakes() {
	seen := map[string]bool{}
	s.applications = slices.DeleteFunc(s.applications, func(application *yaml.Node) bool {
		name := yamlnode.Get(application, "metadata", "name")
		isRepeat := name != nil && seen[name.Value]
		if isRepeat {
			f := s.Invalid(s.Spec("template", "metadata", "name"), "two Applications get the name %q", name.Value)
			s.leaveOut(f.WithHelp("put into the name a parameter that tells them apart"))
		}
		seen[yamlnode.Text(name)] = true
		return isRepeat
	})
}

// noteSearch records whether a generator or a selector matched. In a matrix, one match in all its rounds is enough.
func (s *set) noteSearch(search *yaml.Node, matches bool) {
	if _, known := s.found[search]; !known {
		s.searches = append(s.searches, search)
	}
	s.found[search] = s.found[search] || matches
}

func (s *set) reportEmptySearches() {
	for _, search := range s.searches {
		switch {
		case s.found[search]:
		case yamlnode.Get(search, "repoURL") != nil:
			s.noted.Findings = append(s.noted.Findings, s.emptyGit(search))
		default:
			f := s.Fault(finding.EmptyGenerator, search, "the selector matches nothing that its generator makes")
			s.noted.Findings = append(s.noted.Findings, f.WithHelp("correct its keys and values, which are held against the parameters"))
		}
	}
}

func (s *set) built() unit.Built {
	built := unit.Merge(s.noted, s.Built(s.applications, s.Spec("template")))
	for _, tree := range s.searched {
		built = tree.Blame(built, s.Object, tree.generator)
	}
	return built
}
