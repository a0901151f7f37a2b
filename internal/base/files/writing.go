package files

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/visible"
)

var (
	// errNotWritable refuses a change to a file that is not among the given paths.
	errNotWritable = errors.New("it leads outside the given paths; " +
		"name the file itself, or leave it out with --exclude")
	errOffDisk = errors.New("it is outside the sparse checkout; run git sparse-checkout add FOLDER")
)

func (d *disk) CheckWrite(string) error { return nil }

func (c *confined) CheckWrite(path string) error {
	real := c.Files.RealPath(path)
	if c.refusal(path) != nil || anyContains(c.cache, real) {
		return errNotWritable
	}
	if info, err := c.Files.Stat(path); err == nil && PresenceOf(info) != Present {
		return errOffDisk
	}
	for given := range c.writable.ancestorsOf(real) {
		// A checkout that is nested in a given folder is another branch, so it is not written even if it is readable.
		if top := c.CheckoutOf(given); top == "" || c.isInTreeOf([]string{top}, real) {
			return nil
		}
	}
	return errNotWritable
}

// checkoutOfLink returns the checkout that a link may have come from, or "".
// That is a checkout of this run that contains the link, or any other checkout that tracks it.
func (c *confined) checkoutOfLink(l link) string {
	for _, top := range append(slices.Clip(c.workTrees), c.CheckoutOf(c.Files.RealPath("."))) {
		if top != "" && c.isInTreeOf([]string{top}, filepath.Dir(l.at)) {
			return top
		}
	}
	if tracked, err := c.IsTracked(l.at); tracked || err != nil {
		return c.CheckoutOf(filepath.Dir(l.at))
	}
	return ""
}

func (c *confined) leavesCheckout(l link) bool {
	top := c.checkoutOfLink(l)
	return top != "" && !c.isInTreeOf([]string{top}, l.target)
}

// CheckOutput refuses a path for output, such as a report, if a link among the input decides where it leads.
func CheckOutput(paths []string, output string) error {
	c := confine(Disk(nil), Boundary{Paths: paths})
	for _, l := range linksOn(c.Files, output) {
		leavesPaths := c.writable.Contains(l.at) && !c.writable.Contains(l.target)
		leavesBoundary := c.isReadable(l.at) && !c.isReadable(l.target)
		if leavesPaths || leavesBoundary || c.checkoutOfLink(l) != "" {
			const advice = "is a link among the input, and nothing is written through it; name the real place"
			return fmt.Errorf("%s %s", visible.Text(filepath.Base(l.at)), advice)
		}
	}
	return nil
}
