package fix

import "testing"

func TestSilenceAddsACommentOnlyWhereOneIsSafe(t *testing.T) {
	for _, c := range []struct {
		name, text string
		readOnly   bool
		// want is the text of the edit, or "" for none.
		want string
	}{
		{name: "YAML", text: head + "image: refused\n", want: "# slipway:ignore test/invalid\n"},
		{name: "JSON", text: `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "image": "refused"}`},
		{name: "an encrypted file", text: head + "image: refused\nsops: {mac: x}\n"},
		{name: "a read-only file", text: head + "image: refused\n", readOnly: true},
	} {
		w := &fakeWorkspace{text: c.text, readOnly: c.readOnly}
		first, err := w.Lint(nil)
		if err != nil {
			t.Fatal(err)
		}
		edit, err := Silence(first, 0, w)
		got := ""
		if edit != nil {
			got = edit.Text
		}
		if err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}
