package crossref

import (
	"cmp"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

// subPathMount is the mount of one file of a ConfigMap's or a Secret's volume.
// If there is no such file, the kubelet mounts an empty folder in its place.
type subPathMount struct {
	subPath *yaml.Node
	// source is the volume's configMap or secret.
	source *yaml.Node
}

func subPathMounts(templates []pods.Template) (mounts []subPathMount) {
	for _, template := range templates {
		volumes := yamlnode.Items(yamlnode.Get(template.Spec, "volumes"))
		if len(volumes) == 0 {
			continue
		}
		for _, container := range template.Containers() {
			for _, mount := range yamlnode.Items(yamlnode.Get(container.Node, "volumeMounts")) {
				subPath := yamlnode.Get(mount, "subPath")
				if !namesAFile(yamlnode.Text(subPath)) {
					continue
				}
				if source := keySourceOf(volumes, yamlnode.TextAt(mount, "name")); source != nil {
					mounts = append(mounts, subPathMount{subPath, source})
				}
			}
		}
	}
	return mounts
}

// namesAFile is false for a subPath that is the whole volume, the kubelet's own ..data, invalid or a placeholder.
func namesAFile(subPath string) bool {
	return path.Clean(subPath) != "." && !path.IsAbs(subPath) && !strings.Contains(subPath, "..") &&
		!isFilledInLater(subPath)
}

// keySourceOf returns the configMap or secret of the volume with a name, or nil.
func keySourceOf(volumes []*yaml.Node, name string) *yaml.Node {
	for _, volume := range volumes {
		if yamlnode.TextAt(volume, "name") == name {
			// Of several projected sources, any may have the file.
			if sources := yamlnode.Items(yamlnode.Get(volume, "projected", "sources")); len(sources) == 1 {
				volume = sources[0]
			}
			return cmp.Or(yamlnode.Get(volume, "configMap"), yamlnode.Get(volume, "secret"))
		}
	}
	return nil
}

// mountedKeys lists the subPaths that must be keys of the object that name refers to.
func mountedKeys(mounts []subPathMount, name *yaml.Node) (keys []*yaml.Node) {
	for _, mount := range mounts {
		named := cmp.Or(yamlnode.Get(mount.source, "name"), yamlnode.Get(mount.source, "secretName"))
		if named == name && len(yamlnode.Items(yamlnode.Get(mount.source, "items"))) == 0 {
			keys = append(keys, mount.subPath)
		}
	}
	return keys
}

// checkMountedItems checks that each subPath is among its volume's items, if the volume lists any.
func checkMountedItems(s *check.Subject) {
	if !s.Type.BuiltIn() || s.Unfinished {
		return
	}
	for _, mount := range subPathMounts(s.Templates()) {
		wanted := path.Clean(mount.subPath.Value)
		found := false
		var files []string
		for _, item := range yamlnode.Items(yamlnode.Get(mount.source, "items")) {
			file := path.Clean(yamlnode.TextAt(item, "path"))
			found = found || isFilledInLater(file) || strings.HasPrefix(file+"/", wanted+"/")
			files = append(files, file)
		}
		if len(files) > 0 && !found {
			f := s.Finding(missingKey, mount.subPath, "no item of the volume has the path %q", wanted)
			s.Add(f.WithHelp(suggestAmong(wanted, files)))
		}
	}
}
