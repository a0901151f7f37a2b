package reads

import "bytes"

// This file works out what a template writes.

// maxName bounds the literal text that is kept. A short text matters, since it may be a key or a template's name.
const maxName = 64

// writeLiteral keeps a short first text exactly.
// Of any other text it keeps only whether it starts a document or an item.
func (in *interpreter) writeLiteral(literal []byte) {
	switch trimmed := bytes.TrimSpace(literal); {
	case len(trimmed) == 0:
		in.isInexact = true
		in.isIndented = in.isIndented || !in.hasWritten && bytes.HasSuffix(literal, []byte(" "))
	case in.pieces == 0 && len(literal) <= maxName && !bytes.Contains(trimmed, []byte("\n")):
		in.write(in.constant(string(literal)))
	case bytes.HasPrefix(trimmed, []byte("---")) || bytes.Contains(trimmed, []byte("\n---")):
		in.isInexact = true
		in.write(in.constant("---"))
	case trimmed[0] == '-':
		in.isInexact = true
		in.write(in.constant("-"))
	default:
		in.write(in.unknown)
	}
}

func (in *interpreter) write(objects set) {
	if objects.all(func(o *object) bool { return o.literal == "" }) {
		return
	}
	in.use(objects.where((*object).hasEntries), Use{Kind: Printed})
	in.printed = append(in.printed, objects...)
	in.pieces++
	in.hasWritten = true
}

// output returns what the current activation has written, with the uses that it has made.
func (in *interpreter) output(uses []*Use) set {
	printed := setOf(in.printed)
	if in.pieces <= 1 && !in.isInexact && printed.all((*object).isString) {
		if !in.hasWritten {
			printed = printed.with(in.constant(""))
		}
		cause := in.textAt(in.frame.template.body, measured, nil)
		cause.uses = uses
		cause.isCause = true
		return printed.with(cause.set())
	}
	var encodings set
	if in.pieces > 1 || in.isIndented {
		in.readEncodings(printed)
	} else { // an encoding that is written alone can be decoded again
		encodings, printed = printed.split((*object).isEncoding)
	}
	if len(printed) == 0 {
		return encodings
	}
	written := in.textAt(in.frame.template.body, joined, printed)
	written.uses = uses
	return encodings.with(written.set())
}
