package finding

import "fmt"

// Reason says why something was not checked. There is one for each remedy.
type Reason struct {
	// ID names it in JSON and in a waiver, as in no-schema. Users depend on it.
	ID string
	// Noun names such a thing in the summary. "{s}" marks where the plural's s goes, if not at the end.
	Noun string
	// About explains it in the manual.
	About string
	// Advice, if any, tells the reader of the summary how to get it checked.
	Advice string
	// Harmless says that it is plainly not meant for a cluster, or was left out on purpose, so it fails no run.
	Harmless bool
}

// ReasonFamily starts the name of a reason in a waiver, as in unchecked/no-schema.
const ReasonFamily = "unchecked"

// Rule is the name by which a waiver accepts such a gap.
func (r Reason) Rule() string { return ReasonFamily + "/" + r.ID }

// Of returns the entry for a whole file or directory.
func (r Reason) Of(file string) Unchecked { return Unchecked{Reason: r, At: Location{File: file}} }

// At returns the entry for a place.
func (r Reason) At(at Location, format string, args ...any) Unchecked {
	return Unchecked{Reason: r, At: at, Message: fmt.Sprintf(format, args...)}
}

// Reasons lists them all.
var Reasons []Reason

func reason(one Reason) Reason {
	Reasons = append(Reasons, one)

	return one
}

// The reasons that fail no run.
var (
	Ignored = reason(Reason{
		ID: "ignored", Noun: "ignored path", Harmless: true,
		About: "The configuration lists it under `ignore`, or it is the base or the cluster's own objects.",
	})
	NotKubernetes = reason(Reason{
		ID: "not-kubernetes", Noun: "non-Kubernetes document", Harmless: true,
		About: "No cluster would get it: a CI workflow, a chart's data, a library chart, an archive, another tool's settings.",
	})
	NotInstalled = reason(Reason{
		ID: "not-installed", Noun: "resource{s} that the cluster does not have", Harmless: true,
		About: "`audit` lists the kinds of Agones and KUDO only where they are installed.",
	})
)

// The reasons that fail a run under --fail-on-unchecked.
var (
	TestFile = reason(Reason{
		ID: "test-file", Noun: "test file", Advice: "name a test file to have it checked",
		About: "It seems to be test data, which is often wrong on purpose, and nothing deploys it.",
	})
	Undeployed = reason(Reason{
		ID: "undeployed", Noun: "undeployed document", Advice: "name an undeployed file to have it checked in full",
		About: "Nothing deploys it, and it seems to be vendored, archived, or a part of a build. A part may lack any field.",
	})
	Template = reason(Reason{
		ID: "template", Noun: "template{s} of another tool", Advice: "pipe in what the template renders",
		About: "Another tool, such as ytt, Jinja or a project generator, must fill it in before it is a manifest.",
	})
	Placeholder = reason(Reason{
		ID: "placeholder", Noun: "placeholder", Advice: "pipe in the filled-in text",
		About: "A value seems to be left for a script or a person to fill in. Its key and the rest of the object are checked.",
	})
	UnknownValues = reason(Reason{
		ID: "unknown-values", Noun: "value{s} that the input does not hold",
		About: "A variable or a chart's value comes from a Secret, from the cluster, or from whoever installs the chart. " +
			"What does not depend on it is checked. For a chart, give its values under `charts` or with `--values`.",
	})
	Encrypted = reason(Reason{
		ID: "encrypted", Noun: "encrypted document",
		About: "SOPS or git-crypt has encrypted it. Whatever SOPS leaves in the clear is checked.",
	})
	RemoteChart = reason(Reason{
		ID: "remote-chart", Noun: "remote chart",
		About: "The chart is not in this repository or in the cache. `--fetch` downloads it, if the input shows its URL and version.",
	})
	MissingDependencies = reason(Reason{
		ID: "missing-dependencies", Noun: "chart{s} with missing dependencies",
		About: "A dependency is not in the chart's `charts/` or in the cache, so nothing is rendered. Use `--fetch`, or `helm dependency build`.",
	})
	RemoteSource = reason(Reason{
		ID: "remote-source", Noun: "remote source",
		About: "A kustomize base, a source of Flux or Argo CD, or a chart's schema is not known to be in this repository. " +
			"`--fetch` downloads those in git, in a registry or at a URL, and `sources` names a local folder in their place.",
	})
	DownloadFailed = reason(Reason{
		ID: "download-failed", Noun: "failed download",
		About: "`--fetch` could not get a source. The run exits 3, unless a waiver accepts a source that CI cannot reach.",
	})
	Unsupported = reason(Reason{
		ID: "unsupported", Noun: "step{s} that cannot run offline",
		About: "It needs a program or a cluster, as a plugin, Jsonnet and most generators do, or it depends on such a step.",
	})
	Absent = reason(Reason{
		ID: "absent", Noun: "absent kustomize input",
		About: "A kustomization names a file that another tool seems to write. The rest of it is built.",
	})
	Outside = reason(Reason{
		ID: "outside-repository", Noun: "path{s} outside the repository", Advice: "name a path outside the repository to have it read",
		About: "A symbolic link or a path leads out of the checkout, and is not followed.",
	})
	NotBuilt = reason(Reason{
		ID: "not-built", Noun: "unbuilt input",
		About: "A kustomization, a chart or a package failed, or `--no-build` is set. Its files are checked as they are written.",
	})
	TooLarge = reason(Reason{
		ID: "too-large", Noun: "check{s} beyond a limit",
		About: "It would pass one of the limits on time and size. `--max-render-time` raises those of builds and charts.",
	})
	NoSchema = reason(Reason{
		ID: "no-schema", Noun: "custom resource{s} without a schema", Advice: "give the CRDs with --cluster, or JSON schemas with --schema-location",
		About: "The input has no usable CRD for its kind. Its metadata, and any Pod template in it, are checked.",
	})
	AmbiguousNamespace = reason(Reason{
		ID: "ambiguous-namespace", Noun: "workload's namespace", Advice: "check each environment by itself",
		About: "The input has conflicting Namespaces, LimitRanges or ResourceQuotas for it, so none of them is applied.",
	})
	Base = reason(Reason{
		ID: "base", Noun: "change{s} that could not be compared with the base",
		About: "Its earlier form did not build, had errors, had another apiVersion, or may be another object. It is checked as a new one.",
	})
	Unreadable = reason(Reason{
		ID: "unreadable", Noun: "unreadable input",
		About: "A document does not parse while `input/unreadable` is off, or `audit` could not get something from the cluster.",
	})
	WholeList = reason(Reason{
		ID: "whole-list", Noun: "List{s} whose items your policies do not read", Advice: "look in input.items",
		About: "One of your own policies reads Lists, so all of them get a List as one document, as under conftest.",
	})
	Mutated = reason(Reason{
		ID: "mutated", Noun: "policy check{s} that a mutator may change",
		About: "A Gatekeeper mutator or a MutatingAdmissionPolicy may set a field that decides whether a policy admits the object.",
	})
	NotEvaluated = reason(Reason{
		ID: "not-evaluated", Noun: "policy check{s} that could not run",
		About: "A policy or a test lacks something that it needs, failed, or is for an engine or a format that fleetvet does not run, such as Kyverno.",
	})
)
