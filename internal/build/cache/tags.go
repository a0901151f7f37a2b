package cache

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// HighestTag chooses among the tags of a repository for an item whose version is a range.
func (i Item) HighestTag(tags []string) (string, error) {
	wanted, err := semver.NewConstraint(i.Version)
	if err != nil {
		return "", errors.New("the version is not a semver range")
	}
	filter, err := regexp.Compile(i.TagFilter)
	if err != nil {
		return "", fmt.Errorf("the filter of tags is not a regular expression: %w", err)
	}
	var matching []*semver.Version
	for _, tag := range tags {
		version, err := semver.NewVersion(tag)
		isComplete := strings.Count(tag, ".") >= 2
		if err == nil && (isComplete || i.TakesShortTags) && filter.MatchString(tag) && wanted.Check(version) {
			matching = append(matching, version)
		}
	}
	if matching == nil {
		return "", fmt.Errorf("no tag matches the range, of the %d that there are", len(tags))
	}
	// The text decides between equal versions, so that the server's order does not.
	ascending := func(a, b *semver.Version) int { return cmp.Or(a.Compare(b), cmp.Compare(a.Original(), b.Original())) }
	return slices.MaxFunc(matching, ascending).Original(), nil
}
