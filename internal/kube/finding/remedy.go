package finding

// Remedy is one action that would let many unchecked things be checked.
// The reports that people read have one entry for each remedy, in place of its findings.
type Remedy struct {
	// Summary follows the number of things, as in "12 kinds have no schema".
	Summary string
	Help    string
}

// The remedies.
var (
	Pull = &Remedy{
		Summary: "charts, repositories or files are not in the cache",
		Help:    "run slipway pull on the same paths, which fetches them; with --dry-run it lists them",
	}
	GiveSchemas = &Remedy{
		Summary: "kinds have no schema, so only their metadata was checked",
		Help:    "give their CRDs in the input or with --schemas",
	}
	RunKustomize = &Remedy{
		Summary: "kustomizations need the network, a plugin or files outside their folder, so they were not built",
		Help:    "pipe the output of kustomize build into slipway lint",
	}
	NameRepositories = &Remedy{
		Summary: "repositories are not known to be this one, so what is deployed from them was not checked",
		Help: "give this repository's address with --repository; " +
			"for the others, run slipway pull, or give their checkouts as paths too",
	}
	FetchRefs = &Remedy{
		Summary: "paths are not in the work tree, and their sources are at refs that git does not have here",
		Help:    "fetch those branches and tags, as with git fetch --tags origin '+refs/heads/*:refs/remotes/origin/*'",
	}
	AllowReading = &Remedy{
		Summary: "paths lead outside the checkout and the given paths, so they were not read",
		Help:    "if they may be read and shown, give their folders with --readable",
	}
	NameFolder = &Remedy{
		Summary: "objects of Flux or Argo CD are in files that were named alone, so what they deploy was not checked",
		Help:    "run slipway lint on the repository's folder",
	}
	RunHelmfile = &Remedy{
		Summary: "releases of helmfiles were not checked",
		Help:    "pipe the output of helmfile template into slipway lint",
	}
	RunTemplates = &Remedy{
		Summary: "files are templates or lack quotes around a {{ }}, so their objects were not checked",
		Help:    "add the quotes; or pipe what the templates give into slipway lint, and leave them out with --exclude",
	}
	FillIn = &Remedy{
		Summary: "objects have placeholders or encrypted values, so some of their checks did not run",
		Help:    "fill in or decrypt the values, and pipe the result into slipway lint",
	}
	GiveValues = &Remedy{
		Summary: "charts need values that their defaults lack",
		Help:    "give values with --values or --set, or put them into ci/NAME-values.yaml, which lint tries by itself",
	}
	GiveValueSources = &Remedy{
		Summary: "Secrets or ConfigMaps with values are not at hand, so their releases were judged without those",
		Help:    "keep only the secret values there, each with a targetPath, so that all others are judged",
	}
	DeployOrDelete = &Remedy{
		Summary: "objects or files that no cluster is known to deploy are incomplete, " +
			"so they were checked only in part",
		Help: "lint what is applied by hand on its own, and delete or --exclude what is left over; " +
			"if a source deploys it, give --repository",
	}
	RunLint = &Remedy{
		Summary: "units lack something, such as their source, so they were not built",
		Help:    "slipway lint says what is missing",
	}
	GiveClusters = &Remedy{
		Summary: "ApplicationSets depend on clusters that are not at hand, so what they deploy was not checked in full",
		Help:    "add the clusters' Secrets to the input; they need no credentials",
	}
	MatchClusters = &Remedy{
		Summary: "ApplicationSets select none of the cluster Secrets at hand",
		Help:    "correct their selectors, or add the clusters' Secrets to the input",
	}
	ListClusters = &Remedy{
		Summary: "ApplicationSets have no folder for a cluster that their merge leaves out",
		Help:    "if Argo CD has no such cluster, add the clusters' Secrets to the input, which tell so",
	}
	RunKyverno = &Remedy{
		Summary: "Kyverno policies cannot be judged offline, so the objects that they may match are unchecked",
		Help:    "to check the objects: slipway show PATH | kyverno apply POLICIES --resource -",
	}
	RunGator = &Remedy{
		Summary: "Gatekeeper policies cannot be judged offline, so the objects that they may match are unchecked",
		Help:    "to check the objects: slipway show PATH | gator test --filename POLICIES",
	}
	GivePolicies = &Remedy{
		Summary: "policies are not known to be deployed with objects that they may refuse or change",
		Help:    "if a policy holds for all of the input, give it with --existing",
	}
	GiveTemplates = &Remedy{
		Summary: "kinds of Gatekeeper constraints have no template, so only their metadata was checked",
		Help:    "give their ConstraintTemplates in the input or with --existing",
	}
	GiveClasses = &Remedy{
		Summary: "ClusterClasses are not in the input, so their clusters' variables were not checked",
		Help:    "give them with --existing",
	}
)

// MissingInput names an input that a check lacked, and how to provide it. It is zero for most findings.
type MissingInput struct {
	Name   string
	Remedy *Remedy
}

// WithMissingInput records the input that the finding's check needed and did not have.
func (f Finding) WithMissingInput(name string, remedy *Remedy) Finding {
	f.missingInput = MissingInput{name, remedy}
	return f
}

// AlreadyCounted marks a finding that only explains why objects are unchecked. They are counted elsewhere.
func (f Finding) AlreadyCounted() Finding {
	f.isCounted = true
	return f
}

// IsCounted reports whether AlreadyCounted has marked the finding.
func (f Finding) IsCounted() bool { return f.isCounted }

// MissingInput returns the input that the finding's check needed and did not have.
func (f Finding) MissingInput() MissingInput { return f.missingInput }
