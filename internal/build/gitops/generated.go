package gitops

import "github.com/slipway-krm/slipway/internal/build/unit"

// FoldersNamedIn lists the folders that the deployers of a generated unit start from, before that unit is part of the cluster.
func (c *Cluster) FoldersNamedIn(generated unit.Built, followers []Follower) (folders []string) {
	u, view := &unit.Unit{Built: generated}, *c
	view.own = &inventory{units: []*unit.Unit{c.own.units[0], u}}
	for _, d := range deployersIn(u, followers) {
		folders = append(folders, d.follower.Follow(&view, d.Object).Folders...)
	}
	return folders
}
