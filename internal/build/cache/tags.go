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

// HighestTag returns the highest of a repository's tags that is in the item's version range.
func (i Item) HighestTag(tags []string) (string, error) {
	wanted, err := semver.NewConstraint(i.Version)
	if err != nil {
		return "", errors.New("the version is not a semver range")
	}
	filter, err := regexp.Compile(i.TagFilter)
	if err != nil {
		return "", fmt.Errorf("the filter of tags is not a regular expression: %w", err)
	}
	type candidate struct {
		tag     string
		version *semver.Version
	}
	var matching []candidate
	for _, tag := range tags {
		version, err := semver.NewVersion(i.versionOf(tag))
		isComplete := strings.Count(tag, ".") >= 2
		if err == nil && (isComplete || i.TakesShortTags) && filter.MatchString(tag) && wanted.Check(version) {
			matching = append(matching, candidate{tag, version})
		}
	}
	if matching == nil {
		return "", fmt.Errorf("no tag matches the range, of the %d that there are", len(tags))
	}
	// The text decides between equal versions, so that the order in which the server lists them does not.
	ascending := func(a, b candidate) int { return cmp.Or(a.version.Compare(b.version), cmp.Compare(a.tag, b.tag)) }
	return slices.MaxFunc(matching, ascending).tag, nil
}

// versionOf returns the version that a tag spells. Helm writes _ for a plus, which no tag may have.
// Flux undoes that only if it is asked for a chart's layer.
func (i Item) versionOf(tag string) string {
	if i.MediaType != ChartLayer {
		return tag
	}
	return strings.ReplaceAll(tag, "_", "+")
}
