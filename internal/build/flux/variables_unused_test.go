package flux

import "testing"

func TestSimilarName(t *testing.T) {
	for _, c := range []struct {
		name, other string
		isOwn, want bool
	}{
		{"REPLICA", "REPLICAS", false, true},
		{"replicas", "REPLICAS", false, true},
		{"DISK_SIZE", "APP_DISK_SIZE", false, true},
		{"SIZE_DISK", "DISK_SIZE", false, true},
		{"DISK_SIZE", "VOLUME_SIZE", true, true},
		{"DISK_SIZE", "VOLUME_SIZE", false, false},
		{"diskSize", "volumeSize", true, true},
		{"SIZE", "VOLUME_SIZE", true, true},
		{"CLUSTER_NAME", "SECRET_NAME", true, false},
		{"LOGIN_LOGOUT_PATH", "HEALTH_PATH", true, false},
		{"APP", "APP_UID", true, false},
		{"DISK_SIZE", "DISK_CLASS", true, false},
	} {
		if got := similarName(c.name, []string{c.other}, c.isOwn) != ""; got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
