package flux

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// variables are those of a Kustomization's postBuild.
type variables struct {
	cluster *gitops.Cluster
	owner   gitops.Object
	values  map[string]datum
	// absent has the entries of substituteFrom that name nothing at hand.
	absent []*yaml.Node
	// holders are the ConfigMaps and Secrets that the other entries name.
	holders []*manifest.Object
}

func variablesOf(cluster *gitops.Cluster, o gitops.Object) *variables {
	v := &variables{cluster: cluster, owner: o, values: map[string]datum{}}
	for _, entry := range yamlnode.Items(o.Spec("postBuild", "substituteFrom")) {
		holder := findData(cluster, o, entry)
		if !holder.Exists() {
			v.absent = append(v.absent, entry)
			continue
		}
		v.holders = append(v.holders, holder.Object)
		maps.Copy(v.values, dataOf(holder))
	}
	for name, value := range yamlnode.Entries(o.Spec("postBuild", "substitute")) {
		v.values[name] = datum{yamlnode.Text(value), value, o}
	}
	return v
}

func (v *variables) awaited() (names []string) {
	for _, entry := range v.absent {
		names = append(names, fmt.Sprintf("%s %s/%s", yamlnode.TextAt(entry, "kind"), v.owner.Namespace(), yamlnode.TextAt(entry, "name")))
	}
	return names
}

var variableName = lazy.Regexp(`^[_[:alpha:]]\w*$`)

// substitution is the filling in of one unit's objects.
type substitution struct {
	*variables
	// from has the files that the objects were built from.
	from files.Files
	// added has the findings and the secrets that the filling adds to the build.
	added unit.Built
	// guessing says that some variable may be in a source that is not at hand.
	guessing bool
	// isRefused says that some object could not be filled in.
	isRefused bool
	// inSecrets has the names of the variables that the data of Secrets use.
	inSecrets map[string]bool
	// copied has the names of the variables from Secrets that were filled in.
	copied map[string]bool
	// altered has the uses such as ${NAME^^} by their variables' names.
	altered map[string][]string
	// blanked has each document as it would be if no Secret gave it a value.
	blanked [][]byte
	// used has the names of the variables that the objects use.
	used map[string]bool
	// defaulted gives the place of a use of each variable that has only its default.
	defaulted map[string]func() finding.Location
}

// substitute fills in the variables as Flux does: in each object's text, and only if there is any variable or it is told to.
func (v *variables) substitute(from files.Files, built unit.Built) unit.Built {
	if len(v.values)+len(v.absent) == 0 && yamlnode.Text(v.owner.Spec("postBuild", "substituteStrategy")) != "Always" {
		return built
	}
	s := &substitution{variables: v, from: from, inSecrets: map[string]bool{}, copied: map[string]bool{}, altered: map[string][]string{}}
	s.used, s.defaulted = map[string]bool{}, map[string]func() finding.Location{}
	for _, name := range slices.Sorted(maps.Keys(v.values)) {
		if value := v.values[name]; !variableName().MatchString(name) {
			s.report(value.holder.Invalid(value.node, "this is not a variable's name, which has only letters, digits and _"))
		}
	}
	if v.sizeOfAll(built.Sources) > files.MaxInput {
		s.refuse(v.owner.Fault(finding.Limit, v.owner.Spec("postBuild"), "with their variables filled in, the objects are over the limit of 256 MiB"))
		return unit.Merge(built, s.added)
	}
	filled := step{change: s.change, locate: s.locate}.apply(built)
	s.recordSecrets(filled.Sources)
	for _, entry := range v.absent {
		if s.guessing {
			name := yamlnode.Get(entry, "name")
			f := v.owner.Unchecked(name, "%s %q is not at hand, so values with its variables were not checked", yamlnode.TextAt(entry, "kind"), yamlnode.Text(name))
			s.report(f.WithHelp("lint the folder of the whole cluster, if this repository makes it"))
		}
	}
	return unit.Merge(filled, s.added, unit.ReviewOf(from, s.settings))
}

func (s *substitution) report(f finding.Finding) { s.added.Findings = append(s.added.Findings, f) }

func (s *substitution) change(body []byte, read func() gitops.Object) []byte {
	filled, blanked := s.fill(body, read)
	s.blanked = append(s.blanked, blanked)
	return filled
}

// fill gives a document with its variables' values, and the same with a blank for each value of a Secret.
func (s *substitution) fill(body []byte, read func() gitops.Object) (filled, blanked []byte) {
	if !bytes.Contains(body, []byte("${")) && !bytes.Contains(body, []byte("$$")) {
		return body, body
	}
	o := read()
	if o.Node == nil || deployer.DisablesSubstitution(o.Get("metadata")) {
		return body, body
	}
	if refusal := s.overLimit(string(body)); refusal != "" {
		s.refuse(o.Fault(finding.Limit, o.Node, "%s", refusal))
		return body, body
	}
	s.noteUses(o)
	exposed := exposedVariables(o)
	valueOf := func(name string) (string, bool) { return s.valueOf(name, exposed[name]), true }
	text, err := envsubst.Eval(string(body), valueOf)
	if err != nil {
		s.refuse(s.malformed(o))
		return body, body
	}
	s.reportUndefined(o)
	filled = []byte(text)
	if len(s.copied) == 0 {
		return filled, filled
	}
	text, _ = envsubst.Eval(string(body), func(name string) (string, bool) { // the text has parsed above
		if s.copied[name] && !exposed[name] {
			return blank, true
		}
		return valueOf(name)
	})
	return filled, []byte(text)
}

// asVariable is the text without its line breaks, as Flux fills it in.
func (d datum) asVariable() string { return strings.ReplaceAll(d.text, "\n", "") }

// valueOf gives a variable's value, or else a placeholder, which is not judged.
// Exposed says that the variable stands where a Secret's value could not be masked.
func (s *substitution) valueOf(name string, exposed bool) string {
	s.used[name] = true
	value, defined := s.values[name]
	text := value.asVariable()
	switch {
	case !defined && len(s.absent) > 0:
		s.guessing = true
	case !defined:
		return ""
	case value.holder.IsUnfilled(text):
	case !value.isSecret():
		return text
	case !exposed && isMaskable(text):
		s.copied[name] = true
		return text
	}
	s.added.Placeholders = true
	return "${" + name + "}"
}

// refuse leaves the object's variables as they are, and keeps them from causing further errors.
func (s *substitution) refuse(why finding.Finding) {
	s.report(why)
	s.added.Placeholders = true
	s.isRefused = true
}

// locate blames a variable's definition if a text field is only that variable.
// Any other fault stays where the variable is used, with a note on where it is defined.
func (s *substitution) locate(after unit.Field, before *yaml.Node, location finding.Location) finding.Location {
	names := variablesIn(before.Value)
	for _, name := range slices.Compact(names) {
		value, defined := s.values[name]
		if !defined || value.holder.IsUnfilled(value.text) {
			continue
		}
		definition := value.holder.LocationOf(value.node)
		isWhole := len(after.Steps) > 0 && before.Value == "${"+name+"}"
		if isWhole && !value.isSecret() && after.Steps[len(after.Steps)-1].Node().Tag == yamlnode.StringTag {
			if definition.StandsFor == "" { // otherwise its notes say where the value is written
				definition.Way = nil
			}
			definition = definition.Via(location.Note(fmt.Sprintf("it fills in ${%s} at %s", name, location)))
			definition.Key = &location
			return definition
		}
		location = location.Via(definition.Note(fmt.Sprintf("${%s} is set at %s", name, definition)))
		if isWhole && after.Fault == finding.OfType && after.Steps[len(after.Steps)-1].Node().Tag != yamlnode.StringTag {
			location = location.Noting("quotes around a variable are lost in the build; to get text, make them part of its value")
		}
	}
	location.Exact = location.Exact && len(names) == 0
	return location
}
