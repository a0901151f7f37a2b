package crossref

func (x *examination) examineTwin() {
	e, twin := x.entry, x.Twin(x.entry)
	switch {
	case twin == nil:
	case twin.File() == e.File():
		x.report(duplicate, nameMark, "the first is earlier in the same input", "%s %q is defined twice", e.Kind, e.Name)
	case !x.HasAlternatives(e.Unit()) && !e.IsSample() && (e.IsBuilt() || !e.Unit().Unreached):
		help := "the first is in " + twin.File()
		if twin.IsBuilt() && twin.Unit().Deployer != nil { // its file may be one that a controller makes up
			help = "the first is deployed by " + twin.Unit().Deployer.Resource().String()
		}
		x.report(duplicate, nameMark, help, "%s %q is defined twice", e.Kind, e.Name)
	}
}
