package files

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// These are Linux's limits on the links in one path, and on the length of a link.
const (
	maxLinks      = 40
	maxLinkLength = 4096
)

// follow resolves a path one name at a time, starting from folder, which has no links. linkAt returns a link's
// target, or "" for anything else. Missing names are kept, so the result need not exist.
func follow(folder, path string, linkAt func(realPath string) (string, error)) (string, error) {
	current, names := startOf(folder, path)
	for links := 0; len(names) > 0; {
		next := filepath.Join(current, names[0])
		names = names[1:]
		target, err := linkAt(next)
		if err != nil {
			return filepath.Join(next, filepath.Join(names...)), err
		}
		if target == "" {
			current = next
			continue
		}
		links++
		if links > maxLinks {
			return next, syscall.ELOOP
		}
		start, first := startOf(current, target)
		current = start
		names = append(first, names...)
	}
	return current, nil
}

// startOf returns the folder that a path starts from, and the names that follow.
func startOf(folder, path string) (string, []string) {
	if filepath.IsAbs(path) {
		volume := filepath.VolumeName(path)
		folder = volume + string(filepath.Separator)
		path = path[len(volume):]
	}
	return folder, strings.Split(filepath.ToSlash(path), "/")
}

// link is a symbolic link: the real path of the link itself, and that of its final target.
type link struct{ at, target string }

// linksOn lists the links that a path goes through, in order.
func linksOn(from Files, path string) (links []link) {
	current, names := startOf(from.RealPath("."), path)
	if !slices.Contains(names, "..") && from.RealPath(path) == filepath.Join(current, filepath.Join(names...)) {
		return nil // the usual case, and much quicker to check
	}
	for _, name := range names {
		at := filepath.Join(current, name)
		current = from.RealPath(at)
		if !strings.EqualFold(current, at) { // on Windows, a real path also has the case that is on the disk
			links = append(links, link{at, current})
		}
	}
	return links
}
