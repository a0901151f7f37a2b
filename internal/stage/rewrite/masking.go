package rewrite

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Masking is what is known of a file's secrets beyond what its text shows.
type Masking struct {
	// Values returns the values to mask on any line. It is called only for a diff, and may be nil.
	Values func() *secret.Set
	// Public lists byte ranges of the old text that hold no secret, and Secret lists offsets in lines that hold one.
	// Both are only for changes that add and remove no line.
	Public [][2]int
	Secret []int
	// NoContext keeps the unchanged lines out of the diff.
	NoContext bool
}

// MaskingPasswords hides copies of the passwords that some files hold.
func MaskingPasswords(sources []*yamltext.Source) Masking {
	return Masking{Values: sync.OnceValue(func() *secret.Set {
		return secret.Passwords(manifest.NewBatch(sources...).Documents)
	})}
}

// Masking returns the same change, with m applied to its diff.
func (f File) Masking(m Masking) File {
	f.masking = m
	return f
}

func (m Masking) apply(c comparison) {
	lineAt := func(offset int) int { return sort.SearchInts(c.old.starts, offset+1) - 1 }
	for _, stretch := range m.Public {
		i := lineAt(stretch[0])
		start := max(0, c.old.starts[i])
		end := c.old.starts[i] + len(strings.TrimRight(c.old.lines[i], "\r\n"))
		if stretch[0] <= start && end <= stretch[1] {
			c.old.shown[i] = c.old.lines[i]
			c.new.shown[i] = c.new.lines[i]
		}
	}
	for _, offset := range m.Secret {
		// If part of the line is masked already, that part is the secret, and the rest can stay.
		if i := lineAt(offset); c.old.shown[i] == c.old.lines[i] {
			c.old.shown[i] = secret.Masked + "\n"
			c.new.shown[i] = secret.Masked + "\n"
		}
	}
	var masker secret.Masker
	if m.Values != nil {
		masker = append(masker, m.Values())
	}
	for _, s := range []side{c.old, c.new} {
		text := masker.MaskLines(strings.Join(s.shown, ""))
		copy(s.shown, slices.Collect(strings.Lines(text)))
	}
}
