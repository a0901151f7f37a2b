package unit

import (
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// NotPulled is the build of something that needs an item which the cache lacks. Some text names the item.
// The subject is the object with that text, and is zero if that is no object.
func NotPulled(item cache.Item, at finding.Place, subject finding.Subject) Built {
	f := finding.New(finding.Unchecked, "%s is not in the cache", item)
	f = f.WithHelp("run slipway pull on the same paths, which fetches it").Lacking(f.Message(), finding.Pull)
	return Built{Missing: TheBuild, Findings: []finding.Finding{f.In(at).About(subject)}, Wants: []cache.Item{item}}
}

// Pulled records that a build is made from an item of the cache.
func Pulled(item cache.Item) Built { return Built{Wants: []cache.Item{item}} }
