package unit

import (
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// Need records that the unit is built from an item of the cache, which some text names, and gives the item's folder.
// If the item has not been pulled, it adds the finding that says so, and marks the unit's build as missing.
// The subject is the object that names the item, and is zero if that is no object.
func (u *Unit) Need(input *load.Input, item cache.Item, at finding.Place, subject finding.Subject) (folder string, pulled bool) {
	u.Wants = append(u.Wants, item)
	folder, pulled = input.Pulled(item)
	if !pulled {
		absent := finding.New(finding.Unchecked, "%s is not in the cache", item).WithHelp("run slipway pull on the same paths, which fetches it")
		u.Findings = append(u.Findings, absent.Lacking(absent.Message(), finding.Pull).In(at).About(subject))
		u.Missing = TheBuild
	}
	return folder, pulled
}
