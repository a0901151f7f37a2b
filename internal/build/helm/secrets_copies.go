package helm

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// copySearch looks for secret settings in the objects that are not Secrets.
type copySearch struct {
	*rendering
	// values has the secret settings' texts.
	// byValue and byKey index the settings by those texts and by their last keys.
	values         secret.Set
	byValue, byKey map[string][]*setting
	// derived has the texts that functions have made from the values, such as a hash.
	derived map[string]bool
	// named caches linesNamedBy, since a node in a loop writes many times.
	named lazy.Map[*templates.Node, []string]
}

// searchCopies finds the secret values that go into objects other than Secrets, and what functions make of them there.
func (r *rendering) searchCopies() *secret.Set {
	q := &copySearch{
		rendering: r,
		byValue:   map[string][]*setting{},
		byKey:     map[string][]*setting{},
		derived:   map[string]bool{},
	}
	copies := &secret.Set{}
	for _, s := range r.secretEverywhere() {
		own := strings.TrimSpace(s.node().Value)
		for _, value := range secret.CaseVariants(own) {
			q.values.Add(value)
			q.byValue[value] = append(q.byValue[value], s)
		}
		q.byKey[s.key()] = append(q.byKey[s.key()], s)
		if s.tree.secret { // a message may have it too
			copies.Add(own)
		}
	}
	for _, d := range r.documents {
		if len(q.byValue) > 0 && !d.isSecret() {
			copies.Add(q.copiesIn(d)...)
		}
	}
	copies.Exempt(func() secret.Fields { return q.fieldsWithoutCopy(copies) })
	return copies
}

// secretEverywhere lists the settings that stay secret outside Secrets too. A part of a Secret's text may be as
// ordinary as the host in a URL. So a part counts only if its name, its look or its position suggests a password.
func (r *rendering) secretEverywhere() (secrets []*setting) {
	isFromSecret := func(s *setting) bool {
		return s.tree.secret && s.node().Tag != yamlnode.BoolTag && strings.TrimSpace(yamlnode.Text(s.node())) != ""
	}
	if r.printed == nil {
		return slices.DeleteFunc(slices.Clone(r.settings()), func(s *setting) bool { return !isFromSecret(s) })
	}
	known := map[string]bool{}
	for _, text := range r.secretTexts() {
		known[strings.TrimSpace(text)] = true
		for _, password := range secret.PasswordsWithin(text) {
			known[password] = true
		}
	}
	isCommon := secret.CommonWords(r.printed.Documents())
	for _, s := range r.settings() {
		own := strings.TrimSpace(yamlnode.Text(s.node()))
		isSecret := false
		switch {
		case s.node().Tag == yamlnode.BoolTag:
		case isFromSecret(s), secret.IsPasswordName(s.key()) && secret.MayBePassword(own) && !isCommon(own):
			isSecret = true
		case len(own) < secret.MinMaskedLength:
		case known[own]: // an application and its database's user often have one name
			isSecret = !isCommon(own) || !r.isInSecretsByCoincidence(s)
		default:
			isSecret = len(known) > 0 && (s.hasSecretName() || secret.LooksLikePassword(own)) && r.isSecret(s)
		}
		if isSecret {
			secrets = append(secrets, s)
		}
	}
	return secrets
}

func (q *copySearch) copiesIn(d *document) (copies []string) {
	for _, match := range q.values.Find(d.text) {
		if !slices.Contains(copies, match.Value) && q.mayBeCopy(d, match, q.byValue[match.Value]...) {
			copies = append(copies, match.Value)
		}
	}
	for _, piece := range d.output.PiecesIn(d.from, d.from+len(d.text)) {
		_, derived := q.follow(d.output, piece)
		copies = append(copies, derived...)
		for _, text := range derived {
			q.derived[text] = true
		}
	}
	return copies
}

// follow returns the secret lines that a piece writes: lines of the values themselves, and lines derived from them.
// After a function such as upper or sha256sum, a search for a value's text no longer finds it. So if an action
// reads a secret value and does not write it unchanged, all that the action writes is secret.
func (q *copySearch) follow(output *templates.Output, piece templates.Piece) (plain, derived []string) {
	written := strings.TrimSpace(output.Text[piece.From:piece.To])
	if written == "" || piece.Node.IsLiteral() {
		return nil, nil
	}
	plain = slices.Clone(q.named.Get(piece.Node, q.linesNamedBy))
	for _, call := range piece.Calls {
		for _, inner := range call.Pieces {
			innerPlain, innerDerived := q.follow(call, inner)
			plain = append(plain, innerPlain...)
			derived = append(derived, innerDerived...)
		}
	}
	if unquoted, err := strconv.Unquote(written); err == nil {
		written = unquoted
	}
	isLost := func(line string) bool { return !strings.Contains(written, line) }
	if slices.ContainsFunc(plain, isLost) || slices.ContainsFunc(derived, isLost) || q.isEncodedIn(written) {
		return nil, scalarsOf(written)
	}
	return plain, derived
}

// linesNamedBy returns the lines of the secret values that a node names.
func (q *copySearch) linesNamedBy(n *templates.Node) (lines []string) {
	names := templates.Names{}
	names.AddNode(n)
	for name := range names {
		for _, s := range q.byKey[name] {
			if s.isNamedIn(names) {
				lines = append(lines, secret.Lines(yamlnode.Text(s.node()))...)
			}
		}
	}
	return lines
}

// isEncodedIn reports whether a text is the base64 of something that contains a secret value.
// That finds the value even if the action names only a mapping above it, so that a checksum of it is secret too.
func (q *copySearch) isEncodedIn(written string) bool {
	decoded, err := base64.StdEncoding.DecodeString(written)
	return err == nil && q.values.IsIn(string(decoded))
}

// scalarsOf returns each line of some text as a field would contain it: without a key, a dash or quotes.
func scalarsOf(written string) (scalars []string) {
	for _, line := range secret.Lines(written) {
		if _, value, hasKey := strings.Cut(line, ": "); hasKey {
			line = value
		}
		if line = strings.Trim(strings.TrimPrefix(line, "- "), `"' `); len(line) >= secret.MinMaskedLength {
			scalars = append(scalars, line)
		}
	}
	return scalars
}
