package files

// Head gives at most the first size bytes of a regular file. On the disk it
// reads no more than that, so a look at many files costs nothing of the limit.
func Head(from Files, path string, size int) ([]byte, error) {
	if within, isConfined := from.(*confined); isConfined && within.refusal(path) == nil {
		from = within.Files
	}
	if changed, isOverlay := from.(*overlay); isOverlay && changed.showsThrough(path) {
		from = changed.Files
	}
	d, onDisk := from.(*disk)
	if !onDisk || !IsFile(from, path) {
		data, err := from.Read(path)
		return data[:min(size, len(data))], err
	}
	head, err := readHead(size).in(d.watch, d.RealPath(path))
	if err != nil {
		return nil, cannotRead(path, err)
	}
	return head, nil
}
