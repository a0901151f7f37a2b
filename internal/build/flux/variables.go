package flux

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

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

// variables are the variables that a Kustomization's postBuild defines.
type variables struct {
	cluster *gitops.Cluster
	owner   gitops.Object
	values  map[string]dataValue
	// missing has the entries of substituteFrom whose objects are not in the cluster.
	missing []*yaml.Node
	// holders are the ConfigMaps and Secrets that the other entries name.
	holders []*manifest.Object
}

func variablesOf(cluster *gitops.Cluster, o gitops.Object) *variables {
	v := &variables{cluster: cluster, owner: o, values: map[string]dataValue{}}
	for _, entry := range yamlnode.Items(o.Spec("postBuild", "substituteFrom")) {
		holder := findData(cluster, o, entry)
		if !holder.Exists() {
			v.missing = append(v.missing, entry)
			continue
		}
		v.holders = append(v.holders, holder.Object)
		maps.Copy(v.values, dataOf(holder))
	}
	for name, value := range yamlnode.Entries(o.Spec("postBuild", "substitute")) {
		v.values[name] = dataValue{text: yamlnode.Text(value), node: value, holder: o}
	}
	return v
}

func (v *variables) awaited() (names []string) {
	for _, entry := range v.missing {
		kind := yamlnode.TextAt(entry, "kind")
		names = append(names, fmt.Sprintf("%s %s/%s", kind, v.owner.Namespace(), yamlnode.TextAt(entry, "name")))
	}
	return names
}

var variableName = lazy.Regexp(`^[_[:alpha:]]\w*$`)

// substitution is the state of substituting variables in the objects of one unit.
type substitution struct {
	*variables
	// from has the files that the objects were built from.
	from files.Files
	// added has the findings and the secret values that substitution adds to the build.
	added unit.Built
	// needsMissing says that an undefined variable is used, which one of the missing objects may define.
	needsMissing bool
	// isRefused says that some object could not be substituted.
	isRefused bool
	// inSecrets has the names of the variables that are used in the data of Secrets.
	inSecrets map[string]bool
	// copied has the names of the variables whose values were taken from Secrets.
	copied map[string]bool
	// altered has the uses that alter a value, such as ${NAME^^}, by the variable's name.
	altered map[string][]string
	// blanked has each document with a blank in place of each value from a Secret.
	blanked [][]byte
	// used has the names of the variables that the objects use.
	used map[string]bool
	// defaulted locates one use of each undefined variable that falls back on a default.
	defaulted map[string]func() finding.Location
}

func newSubstitution(v *variables, from files.Files) *substitution {
	return &substitution{
		variables: v,
		from:      from,
		inSecrets: map[string]bool{},
		copied:    map[string]bool{},
		altered:   map[string][]string{},
		used:      map[string]bool{},
		defaulted: map[string]func() finding.Location{},
	}
}

// substitute replaces the variables in the text of each object, as Flux does.
// Flux skips this step if no variable is defined, unless substituteStrategy is Always.
func (v *variables) substitute(from files.Files, built unit.Built) unit.Built {
	isForced := yamlnode.Text(v.owner.Spec("postBuild", "substituteStrategy")) == "Always"
	if len(v.values) == 0 && len(v.missing) == 0 && !isForced {
		return built
	}
	s := newSubstitution(v, from)
	s.checkNames()
	if v.sizeOfAll(built.Sources) > files.MaxInput {
		const message = "with their variables filled in, the objects are over the limit of 256 MiB"
		s.refuse(v.owner.FindingAt(finding.Limit, v.owner.Spec("postBuild"), message))
		return unit.Merge(built, s.added)
	}
	filled := rewrite{change: s.change, locate: s.locate}.apply(built)
	s.recordSecrets(filled.Sources)
	if s.needsMissing {
		s.reportMissing()
	}
	return unit.Merge(filled, s.added, unit.ReviewSettings(from, s.settings))
}

func (s *substitution) checkNames() {
	const message = "this is not a variable's name, which has only letters, digits and _"
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		if value := s.values[name]; !variableName().MatchString(name) {
			s.report(value.holder.Invalid(value.node, message))
		}
	}
}

func (s *substitution) reportMissing() {
	const message = "%s %q is not at hand, so values with its variables were not checked"
	for _, entry := range s.missing {
		name := yamlnode.Get(entry, "name")
		f := s.owner.Unchecked(name, message, yamlnode.TextAt(entry, "kind"), yamlnode.Text(name))
		s.report(f.WithHelp(gitops.HelpWholeCluster))
	}
}

func (s *substitution) report(f finding.Finding) { s.added.Findings = append(s.added.Findings, f) }

func (s *substitution) change(body []byte, read func() gitops.Object) []byte {
	filled, blanked := s.fill(body, read)
	s.blanked = append(s.blanked, blanked)
	return filled
}

// fill substitutes the variables of a document. It also returns the document with a blank for each value of a Secret.
func (s *substitution) fill(body []byte, read func() gitops.Object) (filled, blanked []byte) {
	if !bytes.Contains(body, []byte("${")) && !bytes.Contains(body, []byte("$$")) {
		return body, body
	}
	o := read()
	if o.Node == nil || deployer.DisablesSubstitution(o.Get("metadata")) {
		return body, body
	}
	if refusal := s.overLimit(string(body)); refusal != "" {
		s.refuse(o.FindingAt(finding.Limit, o.Node, "%s", refusal))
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

// valueOf returns a variable's value, or a placeholder if that is unknown or must not be shown.
// exposed says that the variable is used where a Secret's value could not be masked.
func (s *substitution) valueOf(name string, exposed bool) string {
	s.used[name] = true
	value, defined := s.values[name]
	text := value.asVariable()
	switch {
	case !defined && len(s.missing) > 0:
		s.needsMissing = true
	case !defined:
		return ""
	case value.holder.HasPlaceholder(text):
	case !value.isSecret():
		return text
	case !exposed && isMaskable(text):
		s.copied[name] = true
		return text
	}
	s.added.HasPlaceholders = true
	return "${" + name + "}"
}

// refuse reports why an object keeps its variables. They then count as placeholders, and cause no further errors.
func (s *substitution) refuse(why finding.Finding) {
	s.report(why)
	s.added.HasPlaceholders = true
	s.isRefused = true
}

// locate moves a finding to a variable's definition if the field is a string that consists only of that variable.
// Any other finding stays where the variable is used, with a note on where it is defined.
func (s *substitution) locate(after unit.Field, before *yaml.Node, location finding.Location) finding.Location {
	names := variablesIn(before.Value)
	for _, name := range slices.Compact(names) {
		value, defined := s.values[name]
		if !defined || value.holder.HasPlaceholder(value.text) {
			continue
		}
		definition := value.holder.LocationOf(value.node)
		isWhole := len(after.Steps) > 0 && before.Value == "${"+name+"}"
		isString := isWhole && after.Steps[len(after.Steps)-1].Node().Tag == yamlnode.StringTag
		if isString && !value.isSecret() {
			if definition.ProxyFor == "" { // otherwise its notes say where the value is written
				definition.Way = nil
			}
			definition = definition.WithNotes(location.Note(fmt.Sprintf("it fills in ${%s} at %s", name, location)))
			definition.Key = &location
			return definition
		}
		location = location.WithNotes(definition.Note(fmt.Sprintf("${%s} is set at %s", name, definition)))
		if isWhole && !isString && after.FaultyPart == finding.OfType {
			const note = "quotes around a variable are lost in the build; to get text, make them part of its value"
			location = location.WithNote(note)
		}
	}
	location.Exact = location.Exact && len(names) == 0
	return location
}
