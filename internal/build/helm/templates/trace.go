package templates

import (
	"cmp"
	"hash/maphash"
	"iter"
	"slices"
)

// Branch is one of the two outcomes of an if, a with or a range.
type Branch struct {
	Head *Node
	// Else is the outcome that skips the body, whether or not an else is written.
	Else bool
}

// Branches lists a file's branches in the order of its text. An empty if or with has none.
func (f *File) Branches() (branches []Branch) {
	if f.Parse() != nil {
		return nil
	}
	heads := slices.DeleteFunc(slices.Clone(f.nodes), func(n *Node) bool { return n.body == nil && n.otherwise == nil })
	slices.SortFunc(heads, func(a, b *Node) int { return cmp.Compare(a.Offset(), b.Offset()) })
	for _, head := range slices.Compact(heads) {
		branches = append(branches, Branch{Head: head}, Branch{Head: head, Else: true})
	}
	return branches
}

// IsEmpty reports whether a branch contains nothing, like an else that is not written.
func (b Branch) IsEmpty() bool {
	if b.Else {
		return b.Head.otherwise == nil
	}
	return b.Head.body == nil
}

// Trace records what a run did, up to its end or its failure. The zero value is ready for one run.
type Trace struct {
	// Steps is the work that the run took, and Bytes the size of what its files wrote.
	Steps, Bytes int
	// Digest is the same for two runs of a process if their files wrote the same.
	Digest uint64

	// files has what happened at each node of a file, by the node's index.
	files map[*File][]event
	// stepsOf has the steps of each rendered file, including the templates that it calls.
	stepsOf map[*File]int
}

type event uint8

const (
	reached event = 1 << iota
	tookBody
	tookElse
)

// StepsOf is the part of Steps that went into a file's output.
func (t *Trace) StepsOf(f *File) int { return t.stepsOf[f] }

// Reached reports whether the run came to a node.
func (t *Trace) Reached(n *Node) bool { return t.has(n, reached) }

// Took reports whether the run took a branch.
func (t *Trace) Took(b Branch) bool {
	if b.Else {
		return t.has(b.Head, tookElse)
	}
	return t.has(b.Head, tookBody)
}

// Taken yields the branches that the run took, in no fixed order.
func (t *Trace) Taken() iter.Seq[Branch] {
	return func(yield func(Branch) bool) {
		for file, events := range t.files {
			for i, e := range events {
				if e&tookBody != 0 && !yield(Branch{Head: file.nodes[i]}) {
					return
				}
				if e&tookElse != 0 && !yield(Branch{Head: file.nodes[i], Else: true}) {
					return
				}
			}
		}
	}
}

func (t *Trace) has(n *Node, e event) bool {
	events := t.files[n.File]
	return events != nil && events[n.index]&e != 0
}

// pass records that execution went from one node to the next. from is nil at the start, and to is nil at the end.
// The node that follows a head shows which branch was taken, so branches need no marks of their own.
func (t *Trace) pass(from, to *Node) {
	t.note(to, reached)
	switch {
	case from == nil || from.body == nil && from.otherwise == nil:
	case from.body != nil && to == from.body, from.body == nil && to != from.otherwise:
		t.note(from, tookBody)
	default:
		t.note(from, tookElse)
	}
}

// note records an event at a node. It skips the texts for tpl, since each run parses those anew.
func (t *Trace) note(n *Node, e event) {
	if n == nil || n.File.Path == "" {
		return
	}
	events := t.files[n.File]
	if events == nil {
		if t.files == nil {
			t.files = map[*File][]event{}
		}
		events = make([]event, len(n.File.nodes))
		t.files[n.File] = events
	}
	events[n.index] |= e
}

var digestSeed = maphash.MakeSeed()

func (t *Trace) addOutput(f *File, text string, steps int) {
	if t.stepsOf == nil {
		t.stepsOf = map[*File]int{}
	}
	t.stepsOf[f] += steps
	t.Bytes += len(text)
	t.Digest = maphash.Comparable(digestSeed, [2]uint64{t.Digest, maphash.String(digestSeed, text)})
}
