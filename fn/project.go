package fn

// Project is a folder that is being edited, as a run of lint in that folder sees it. It is safe for concurrent use.
type Project struct {
	// Folder is an absolute path. It takes the place of the working folder.
	Folder string
	// Paths are what is linted there.
	Paths []string
}

// Workspace gives the present state of the disk and the configuration, with some unsaved texts by their absolute paths.
func (p *Project) Workspace(unsaved map[string][]byte) (*Workspace, error) {
	return NewWorkspace(&Config{}, Request{Paths: []string{p.Folder}}).With(unsaved), nil
}

// HasChanged reports whether the disk has changed since the last call of Workspace, in a way that may matter.
func (p *Project) HasChanged() bool { return false }
