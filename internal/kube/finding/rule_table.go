package finding

// The rules that reading, building and rendering report. The linter's own rules are in its packages.
var (
	Syntax = &Rule{
		Name: "yaml/syntax", Severity: Error,
		Reason: "The text is not YAML or JSON that Kubernetes can read.",
		Remedy: "Correct it at the place shown. Render templates before linting them.",
	}
	DuplicateKey = &Rule{
		Name: "yaml/duplicate-key", Severity: Error,
		Reason: "A key appears twice in one mapping. The server refuses that, " +
			"and most clients silently drop the first value. " +
			"It is only a warning in a chart's output or a directory that Argo CD applies.",
		Remedy: "Merge the two into one.",
	}
	// OverriddenKey is DuplicateKey as a warning, for text that Argo CD parses before the server sees it.
	OverriddenKey = DuplicateKey.withSeverity(Warning)

	Limit = &Rule{
		Name: "yaml/limit", Severity: Error,
		Reason: "An object or a build is over one of Slipway's limits, " +
			"such as 16 MiB for an object with its aliases expanded, or 500 levels of nesting.",
		Remedy: "Split the object, or remove the aliases, copies or repeated bases that multiply it.",
	}
	NotAnObject = &Rule{
		Name: "schema/not-an-object", Severity: Error,
		Reason: "A document lacks apiVersion or kind, so nothing can tell what it is.",
		Remedy: "Add them, or leave the file out of the run.",
	}
	Unchecked = &Rule{
		Name: "schema/unchecked", Severity: Warning,
		Reason: "Something could not be judged: a kind without a schema, or a kustomization that needs the network, " +
			"Helm or a plugin.",
		Remedy: "Give the kind's CRD with --schemas, or pipe the built manifests into slipway lint.",
	}
	UnknownRule = &Rule{
		Name: "schema/unknown-rule", Severity: Error,
		Reason: "The slipway.dev/ignore annotation or a slipway:ignore comment names a rule that does not exist.",
		Remedy: "Correct the name; slipway rules lists them.",
	}

	UnmatchedSetting = &Rule{
		Name: "render/unmatched-setting", Severity: Warning,
		Reason: "A patch, an image rule or another setting matches nothing in any build that uses it, " +
			"or a targetNamespace takes over a Namespace of others; " +
			"or an edit of files cannot reach a chart or a base.",
		Remedy: "Correct the name, or remove the setting. Change a chart by its values, " +
			"and name a base among the paths.",
	}
	UnmatchedPatch = &Rule{
		Name: "render/unmatched-patch", Severity: Error,
		Reason: "A patch matches no object.",
		Remedy: "Correct its target. Patches see names and namespaces as they are in the input.",
	}
	RenderFailed = &Rule{
		Name: "render/failed", Severity: Error,
		Reason: "A patch or another setting cannot be applied to an object.",
		Remedy: "Correct what the message names.",
	}
	Collision = &Rule{
		Name: "render/collision", Severity: Error,
		Reason: "Moving to the new namespace gives two objects the same kind, namespace and name.",
		Remedy: "Move one namespace at a time with namespaceFrom, or rename one of the objects.",
	}
	UnknownScope = &Rule{
		Name: "render/unknown-scope", Severity: Warning,
		Reason: "An object was given a namespace although nothing says that its kind is namespaced.",
		Remedy: "Give the kind's CRD in the input or with --schemas.",
	}
	ReferenceStays = &Rule{
		Name: "render/reference-stays", Severity: Warning,
		Reason: "Something still names a namespace that objects have left: " +
			"a selector or a target whose Namespace is not in the input, or free text such as a flag, " +
			"a host name or a CEL expression.",
		Remedy: "For a selector or a target, set namespaceFrom or add the Namespace to the input. " +
			"Change free text with a patch.",
	}
	Sealed = &Rule{
		Name: "render/sealed", Severity: Warning,
		Reason: "The edit breaks a SOPS file's checksum or a SealedSecret's scope, so it can no longer be decrypted. " +
			"--in-place then writes nothing.",
		Remedy: "Make the edit with sops, or seal the Secret again. Turn the rule off to write the files all the same.",
	}
	LeftOut = &Rule{
		Name: "render/left-out", Severity: Error,
		Reason: "A file in the folder has objects that can be neither read nor passed on, such as a template's, " +
			"so the output would lack them.",
		Remedy: "Run the file through its own tool first, or leave it out with --exclude.",
	}
	MissingObject = &Rule{
		Name: "ref/missing-object", Severity: Warning,
		Reason: "An object names a Service, ConfigMap, Secret, claim, ServiceAccount, Role, scale target, " +
			"Flux source or dependency, or Argo CD project that is not in the input.",
		Remedy: "Correct the name, add the object, or give what lives elsewhere with --existing.",
	}
	UnlistedFile = &Rule{
		Name: "ref/unlisted-file", Severity: Warning,
		Reason: "A manifest or a patch lies in or below a kustomization's folder, and nothing lists it, " +
			"not even in a comment; or no cluster reaches an overlay that lies beside others which are reached. " +
			"So it is not deployed.",
		Remedy: "List it or delete it. If it is applied in another way, name it in a comment of the kustomization.",
	}
	GitOpsInvalid = &Rule{
		Name: "gitops/invalid", Severity: Error,
		Reason: "Flux or Argo CD cannot apply it: a path, component or values file is absent, " +
			"a patch or template fails, dependencies form a circle, an object gets no namespace, " +
			"or a project forbids the kind, the source or the destination.",
		Remedy: "Correct what the message names. Paths start at the top of the repository.",
	}
	UndefinedVariable = &Rule{
		Name: "gitops/undefined-variable", Severity: Warning,
		Reason: "A ${VAR} has no value and no default, although all sources of values are at hand. " +
			"Flux fails the build from 2.9 on, and left it empty before. " +
			"It is an error where the input installs a Flux with strict substitution on.",
		Remedy: "Give it a value or a default, or write $${VAR} if it is not meant for Flux.",
	}
	// RefusedVariable is UndefinedVariable as an error, for a cluster whose Flux is known to fail on it.
	RefusedVariable = UndefinedVariable.withSeverity(Error)

	NotAsWritten = &Rule{
		Name: "gitops/not-as-written", Severity: Warning,
		Reason: "Flux goes on, but deploys something other than what is written: " +
			"it drops a kustomization's unknown field, reads 1.10 as 1.1, leaves out a link, or applies ciphertext.",
		Remedy: "Correct what the message names.",
	}
	EmptyGenerator = &Rule{
		Name: "gitops/empty-generator", Severity: Warning,
		Reason: "An ApplicationSet's generator matches nothing in this repository, so it makes no Application.",
		Remedy: "Correct its selector, or its path, which starts at the top of the repository.",
	}
	EmptySource = &Rule{
		Name: "gitops/empty-source", Severity: Warning,
		Reason: "An Application deploys nothing: its folder has no manifest, " +
			"or is absent for a cluster that Argo CD may have.",
		Remedy: "Correct the path, or set directory.recurse. " +
			"If the folder is meant to be empty, set syncPolicy.automated.allowEmpty.",
	}
	ImageStays = &Rule{
		Name: "render/image-stays", Severity: Warning,
		Reason: "An argument, a variable or a field that is not known to be an image still names a registry or an " +
			"image that the settings change.",
		Remedy: "Change it with a patch or, if the whole value is an image, add its path to imageFields.",
	}
	HelmRender = &Rule{
		Name: "render/helm", Severity: Error,
		Reason: "A chart does not render: a file cannot be read, a template fails, " +
			"or the chart refuses the given values.",
		Remedy: "Correct the line shown, or give the value that the chart asks for.",
	}
	HelmValues = &Rule{
		Name: "helm/values", Severity: Error,
		Reason: "The values break the chart's values.schema.json, so Helm refuses them.",
		Remedy: "Correct the value.",
	}
	HelmUnknownValue = &Rule{
		Name: "helm/unknown-value", Severity: Warning,
		Reason: "A given key is a near miss of one that the chart's templates read, so it does nothing.",
		Remedy: "Correct the key.",
	}
	HelmUnreadValue = &Rule{
		Name: "helm/unread-value", Severity: Warning,
		Reason: "No template of the chart or its subcharts can read a value, given or default, so it does nothing.",
		Remedy: "Move it to where the templates read it, use it in a template, or remove it.",
	}
	HelmValueType = &Rule{
		Name: "helm/value-type", Severity: Warning,
		Reason: "A default is a mapping where a list is given, or the reverse; " +
			"or values.schema.json forbids a value that a template reads.",
		Remedy: "Give the default and the value one type, or add the value to the schema.",
	}
	HelmForeignAction = &Rule{
		Name: "helm/foreign-action", Severity: Warning,
		Reason: "An action reads a field that Helm's context never has, so it finds nothing. " +
			"It may be meant for another program, which never sees it.",
		Remedy: "Put it into a string, as in {{`{{ .Alerts }}`}}, or correct the field.",
	}
	HelmUnstable = &Rule{
		Name: "helm/unstable", Severity: Warning,
		Reason: "A chart's output follows the order of keys or values, which is random; " +
			"or Argo CD compares a field that rests on chance or the clock.",
		Remedy: "Sort with sortAlpha. Under Argo CD, give a fixed value, or list the field in ignoreDifferences.",
	}
	KustomizeBuild = &Rule{
		Name: "render/kustomize", Severity: Error,
		Reason: "A kustomization does not build.",
		Remedy: "Correct what kustomize's message names.",
	}
)
