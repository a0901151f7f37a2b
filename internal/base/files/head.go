package files

// Head returns at most the first size bytes of a regular file. From the disk it reads
// no more than that, and they do not count towards MaxInput.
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
