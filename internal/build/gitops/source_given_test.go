package gitops

import "testing"

func TestCutFolder(t *testing.T) {
	for entry, want := range map[string][2]string{
		"https://git.example.com/fleet":            {"https://git.example.com/fleet", ""},
		"oci://example.com/apps=deploy/apps":       {"oci://example.com/apps", "deploy/apps"},
		"git@example.com:team/fleet=../fleet":      {"git@example.com:team/fleet", "../fleet"},
		"https://me:pass==@example.com/fleet=here": {"https://me:pass==@example.com/fleet", "here"},
	} {
		if url, folder := cutFolder(entry); url != want[0] || folder != want[1] {
			t.Errorf("%s: got %q and %q, want %q", entry, url, folder, want)
		}
	}
}
