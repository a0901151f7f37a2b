package gitops

import (
	"fmt"
	"regexp"
	"testing"
)

func TestNormalizeURL(t *testing.T) {
	for url, want := range map[string]string{
		"https://git.example.com/Team/Fleet.git":       "git.example.com/team/fleet",
		"https://token@git.example.com/team/fleet/":    "git.example.com/team/fleet",
		"ssh://git@git.example.com:2222/team/fleet":    "git.example.com/team/fleet",
		"git@git.example.com:team/fleet.git":           "git.example.com/team/fleet",
		"git@git.example.com/team/fleet":               "git.example.com/team/fleet",
		"git@ssh.example.com:v3/org/project/fleet":     "example.com/org/project/fleet",
		"https://example.com/org/project/_git/fleet":   "example.com/org/project/fleet",
		"https://git.example.com/team/fleet-archive":   "git.example.com/team/fleet-archive",
		"https://git.example.com/other/team/fleet.git": "git.example.com/other/team/fleet",
	} {
		if got := normalizeURL(url); got != want {
			t.Errorf("%s: got %s, want %s", url, got, want)
		}
	}
}

func FuzzNormalizeURL(f *testing.F) {
	f.Add("git.example.com", "Team/fleet", "me:p@ss", uint16(2222))
	f.Add("example", "2024/scm/a-b", "token", uint16(0))
	plain := regexp.MustCompile(`^[\w.-]+ ([\w.-]+/)*[a-z][a-z-]{3,} [\w:@%]+$`)
	f.Fuzz(func(t *testing.T, host, path, user string, port uint16) {
		if !plain.MatchString(host + " " + path + " " + user) {
			return
		}
		want := normalizeURL("https://" + host + "/" + path)
		for _, url := range []string{
			fmt.Sprintf("https://%s@%s/%s.git/", user, host, path),
			fmt.Sprintf("ssh://git@%s:%d/%s", host, port, path),
			fmt.Sprintf("git@%s:%s.git", host, path),
		} {
			if got := normalizeURL(url); got != want {
				t.Fatalf("%s gives %s, want %s", url, got, want)
			}
		}
		if normalizeURL("https://"+host+"/"+path+"-old") == want {
			t.Fatalf("%s is taken for another repository", want)
		}
	})
}
