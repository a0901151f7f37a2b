package quiet

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// stepPrefix starts the name of a step's folder.
const stepPrefix = ".slipway-step-"

// step is a component that only the view has. Its folder lies in that of the
// kustomization it came from, its owner, and shows the owner's files.
type step struct {
	owner     string
	component types.Kustomization
}

// view is the files as one build sees them.
type view struct {
	filesys.FileSystem
	// steps are keyed by their folders.
	steps map[string]step
	// entering is the folder whose kustomization is read next. At other times such a file is a generator's data.
	entering string
	// recordsTransformers says that the output names each transformer and where it was configured.
	recordsTransformers bool
	// movedCommonLabels and configuresLabels clash, since `labels` obeys a configuration that commonLabels ignores.
	movedCommonLabels, configuresLabels bool
}

// mayDiffer reports whether the build, which ended with err, may be other than that of the real files.
func (v *view) mayDiffer(err error) bool {
	// Each step merges the default configuration once more, and that can conflict with the user's.
	conflicts := err != nil && strings.Contains(err.Error(), "conflicting fieldspecs")
	return conflicts || v.movedCommonLabels && v.configuresLabels
}

// withoutSteps gives a path, or a message with paths, as the real files have it.
func withoutSteps(text string) string {
	return stepInPath().ReplaceAllString(text, "")
}

var stepInPath = lazy.Regexp(`[/\\]` + regexp.QuoteMeta(stepPrefix) + `\d+`)

// stepOf gives the folder of the step that holds a path, or "".
func (v *view) stepOf(path string) string {
	for folder := range v.steps {
		if filesys.ConfirmedDir(path).HasPrefix(filesys.ConfirmedDir(folder)) {
			return folder
		}
	}
	return ""
}

// CleanedAbs is how kustomize enters a folder, and how it checks that a file lies within one.
func (v *view) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	folder, name, err := v.cleanedAbs(path)
	if err == nil && name == "" {
		v.entering = folder.String()
	}
	return folder, name, err
}

func (v *view) cleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	stepFolder := v.stepOf(path)
	if stepFolder == "" {
		return v.FileSystem.CleanedAbs(path)
	}
	if filepath.Dir(path) == stepFolder && isKustomization(path) {
		return filesys.ConfirmedDir(stepFolder), filepath.Base(path), nil
	}
	folder, name, err := v.FileSystem.CleanedAbs(withoutSteps(path))
	if below, ok := within(v.steps[stepFolder].owner, folder.String()); ok {
		folder = filesys.ConfirmedDir(filepath.Join(stepFolder, below))
	}
	return folder, name, err
}

func (v *view) ReadFile(path string) ([]byte, error) {
	folder := filepath.Dir(path)
	if step, ok := v.steps[folder]; ok && isKustomization(path) {
		if filepath.Base(path) != konfig.DefaultKustomizationFileName() {
			return nil, fs.ErrNotExist
		}
		return json.Marshal(step.component)
	}
	if v.stepOf(path) != "" {
		return v.FileSystem.ReadFile(withoutSteps(path))
	}
	text, err := v.FileSystem.ReadFile(path)
	if err != nil || folder != v.entering || !isKustomization(path) {
		return text, err
	}
	v.entering = ""
	return v.rewrite(folder, text)
}

func (v *view) rewrite(folder string, text []byte) ([]byte, error) {
	var k types.Kustomization
	if k.Unmarshal(text) != nil {
		return text, nil // Kustomize reports it.
	}
	v.recordsTransformers = v.recordsTransformers || slices.Contains(k.BuildMetadata, types.TransformerAnnotations)
	for _, entry := range k.Configurations {
		v.configuresLabels = v.configuresLabels || v.hasLabels(pathFrom(folder, entry))
	}
	if v.recordsTransformers || !usesOldFields(&k) {
		return text, nil
	}
	v.movedCommonLabels = v.movedCommonLabels || len(k.CommonLabels) > 0
	fromStep := func(entry string) string { return v.fromStep(folder, entry) }
	for _, component := range modernize(&k, fromStep) {
		component.Kind = types.ComponentKind
		name := fmt.Sprint(stepPrefix, len(v.steps))
		v.steps[filepath.Join(folder, name)] = step{folder, component}
		k.Components = append(k.Components, name)
	}
	return json.Marshal(k)
}

// hasLabels reports whether a file of `configurations` says where `labels` go.
func (v *view) hasLabels(path string) bool {
	var configuration struct{ Labels []types.FieldSpec }
	text, err := v.FileSystem.ReadFile(path)
	return err == nil && yaml.Unmarshal(text, &configuration) == nil && len(configuration.Labels) > 0
}

// fromStep respells a path that leaves the owner's folder, since a step lies one level deeper.
// An inline patch, which may stand in the place of a path, stays as it is.
func (v *view) fromStep(owner, entry string) string {
	if entry == "" || filepath.IsLocal(entry) || strings.ContainsAny(entry, "{\n") {
		return entry
	}
	path := pathFrom(owner, entry)
	folder, name, _ := v.FileSystem.CleanedAbs(path) // Kustomize reports a missing file.
	if below, ok := within(owner, folder.String()); ok {
		return filepath.Join(below, name)
	}
	return path
}

func isKustomization(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

func pathFrom(folder, entry string) string {
	if filepath.IsAbs(entry) {
		return entry
	}
	return filepath.Join(folder, entry)
}

// within gives a path relative to a folder, and whether the folder holds it.
func within(folder, path string) (string, bool) {
	below, err := filepath.Rel(folder, path)
	return below, err == nil && filepath.IsLocal(below)
}
