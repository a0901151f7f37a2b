package helm

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// reshaping follows secret values through functions such as upper and sha256sum, after which no search for their text finds them.
// If an action takes such a value and does not write it as it is, all that the action writes is secret.
type reshaping struct {
	// byKey has the secret settings by their last keys, and values has their texts.
	byKey  map[string][]*setting
	values *secret.Set
	// named remembers the answers of namedBy, since a node in a loop writes many times.
	named map[*templates.Node][]string
}

// reshapedCopies lists what the templates make of some settings outside Secrets.
func (r *rendering) reshapedCopies(secrets []*setting, values *secret.Set) (copies []string) {
	search := reshaping{byKey: map[string][]*setting{}, values: values, named: map[*templates.Node][]string{}}
	for _, s := range secrets {
		search.byKey[s.key()] = append(search.byKey[s.key()], s)
	}
	for _, d := range r.documents {
		if d.kind == "Secret" {
			continue
		}
		first, _ := slices.BinarySearchFunc(d.output.Pieces, d.from, func(p templates.Piece, from int) int { return p.To - 1 - from })
		for _, piece := range d.output.Pieces[first:] {
			if piece.From >= d.from+len(d.text) {
				break
			}
			_, reshaped := search.follow(d.output, piece)
			copies = append(copies, reshaped...)
		}
	}
	return copies
}

// follow gives the secret lines that a piece writes: those of the values themselves, and those that were made from them.
func (q reshaping) follow(output *templates.Output, piece templates.Piece) (plain, reshaped []string) {
	written := strings.TrimSpace(output.Text[piece.From:piece.To])
	if written == "" || piece.Node.IsLiteral() {
		return nil, nil
	}
	plain = slices.Clone(q.namedBy(piece.Node))
	for _, call := range piece.Calls {
		for _, inner := range call.Pieces {
			innerPlain, innerReshaped := q.follow(call, inner)
			plain, reshaped = append(plain, innerPlain...), append(reshaped, innerReshaped...)
		}
	}
	if unquoted, err := strconv.Unquote(written); err == nil {
		written = unquoted
	}
	isLost := func(line string) bool { return !strings.Contains(written, line) }
	if slices.ContainsFunc(plain, isLost) || slices.ContainsFunc(reshaped, isLost) || q.isEncodedIn(written) {
		return nil, scalarsOf(written)
	}
	return plain, reshaped
}

// namedBy gives the lines of the secret values that a node names.
func (q reshaping) namedBy(n *templates.Node) []string {
	lines, known := q.named[n]
	if known {
		return lines
	}
	names := templates.Names{}
	names.AddNode(n)
	for name := range names {
		for _, s := range q.byKey[name] {
			if s.isNamedIn(names) {
				lines = append(lines, secret.Lines(yamlnode.Text(s.node()))...)
			}
		}
	}
	q.named[n] = lines
	return lines
}

// isEncodedIn finds a value in base64 where the action names only a mapping that holds it,
// so that a checksum of that is secret too.
func (q reshaping) isEncodedIn(written string) bool {
	decoded, err := base64.StdEncoding.DecodeString(written)
	return err == nil && q.values.IsIn(string(decoded))
}

// scalarsOf gives each line of some text as a field would have it: without a key, a dash or quotes.
func scalarsOf(written string) (scalars []string) {
	for _, line := range secret.Lines(written) {
		if _, value, hasKey := strings.Cut(line, ": "); hasKey {
			line = value
		}
		if line = strings.Trim(strings.TrimPrefix(line, "- "), `"' `); len(line) >= secret.ShortestMasked {
			scalars = append(scalars, line)
		}
	}
	return scalars
}
