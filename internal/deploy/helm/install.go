package helm

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

func notInstalled(file, reason string) valuetrace.Failure {
	return valuetrace.Failure{Of: document.FailedInstall, File: file, Reason: reason}
}

// content matches a line that is neither a comment nor a separator.
var content = regexp.MustCompile(`(?m)^(---)?[ \t]*([^#\s-]|-[^-])`)

// problems makes the checks by which "helm install" differs from "helm template".
func (r *renderer) problems(enabled *chartv2.Chart, outputs []valuetrace.Output) []valuetrace.Failure {
	problems := r.staleDependencies()
	if r.Release.TemplateOnly {
		return problems
	}

	for _, crds := range r.crdFiles(enabled) {
		if !content.MatchString(crds.Text) {
			problems = append(problems, notInstalled(crds.File, "this file in crds/ holds no object"))
		}
	}

	if size := storedSize(enabled, r.layers, outputs); size > corev1.MaxSecretSize {
		problems = append(problems, notInstalled(r.ownFile(), fmt.Sprintf(
			"the release takes about %d KiB, and the Secret that stores it holds at most 1024 KiB", size>>10)))
	}

	return problems
}

// staleDependencies finds the subcharts that miss the version in their parent's
// list. Helm installs those under their own name, so an alias is lost.
func (r *renderer) staleDependencies() []valuetrace.Failure {
	var problems []valuetrace.Failure

	for _, chart := range family(r.tree.root) {
		for i, wanted := range chart.Metadata.Dependencies {
			var versions []string

			for _, sub := range chart.Dependencies() {
				if sub.Name() == wanted.Name {
					versions = append(versions, sub.Metadata.Version)
				}
			}

			matches := func(version string) bool { return chartutil.IsCompatibleRange(wanted.Version, version) }
			if wanted.Alias == "" || wanted.Alias == wanted.Name || versions == nil || slices.ContainsFunc(versions, matches) {
				continue
			}

			problems = append(problems, valuetrace.Failure{
				Of: document.FailedDependency, File: r.dependenciesFile(chart), Path: fieldpath.New("dependencies").Index(i).Key("version"),
				Reason: fmt.Sprintf("charts/ has %s %s, which does not match %q, so it does not get the alias %s",
					wanted.Name, strings.Join(versions, " and "), wanted.Version, wanted.Alias),
			})
		}
	}

	return problems
}

// textConditions finds the conditions that were meant to switch off a subchart which is still on.
func (r *renderer) textConditions() (paths []fieldpath.Path) {
	enabled, scope, err := r.prepare()
	if err != nil {
		return nil
	}

	for _, chart := range family(enabled) {
		prefix := ""
		for sub := chart; !sub.IsRoot(); sub = sub.Parent() {
			prefix = sub.Name() + "." + prefix
		}

		for _, wanted := range chart.Metadata.Dependencies {
			for condition := range strings.SplitSeq(strings.TrimSpace(wanted.Condition), ",") {
				value, _ := scope.PathValue("Values." + prefix + condition)
				if _, decides := value.(bool); decides {
					break
				}

				if text, _ := value.(string); strings.EqualFold(text, "false") {
					paths = append(paths, fieldpath.New(strings.Split(prefix+condition, ".")...))
				}
			}
		}
	}

	return paths
}

// printedKinds returns the kinds whose CRD the templates print.
func (c *Chart) printedKinds() map[schema.GroupKind]bool {
	kinds := map[schema.GroupKind]bool{}

	for _, output := range c.Outputs {
		if !output.IsVerbatim && strings.Contains(output.Text, "CustomResourceDefinition") {
			for _, doc := range document.Read(output.File, []byte(output.Text)) {
				kinds[schema.GroupKind{Group: doc.Text("spec", "group"), Kind: doc.Text("spec", "names", "kind")}] = true
			}
		}
	}

	return kinds
}

// crdFiles returns the manifests in crds/ that Helm installs before it renders.
func (r *renderer) crdFiles(enabled *chartv2.Chart) (manifests []valuetrace.Output) {
	for _, chart := range family(enabled) {
		for _, file := range chart.Files {
			if !r.Release.SkipCRDs && crdName.MatchString(file.Name) {
				manifests = append(manifests, valuetrace.Output{File: r.tree.path(chart, file.Name), Text: string(file.Data), IsVerbatim: true})
			}
		}
	}

	return manifests
}

var crdName = regexp.MustCompile(`^crds/.*\.(?i:ya?ml|json)$`)

// crdVersions returns what the chart's own CRDs add to .Capabilities.APIVersions.
func (r *renderer) crdVersions(enabled *chartv2.Chart) []string {
	asks := func(text []byte) bool { return bytes.Contains(text, []byte("APIVersions")) }
	if r.Release.TemplateOnly || !slices.ContainsFunc(r.tree.texts, asks) {
		return nil
	}

	var versions []string

	for _, crds := range r.crdFiles(enabled) {
		r.watch.Lap()

		if _, isKnown := r.derived.crdVersions[crds.Text]; !isKnown {
			r.derived.crdVersions[crds.Text] = servedBy(crds)
		}

		versions = append(versions, r.derived.crdVersions[crds.Text]...)
	}

	return versions
}

func servedBy(crds valuetrace.Output) (versions []string) {
	for _, doc := range document.Read(crds.File, []byte(crds.Text)) {
		for _, version := range terms.Items(ast.NewTerm(doc.Value), "spec", "versions") {
			if apiVersion := doc.Text("spec", "group") + "/" + terms.Text(version, "name"); terms.IsTrue(version, "served") {
				versions = append(versions, apiVersion, apiVersion+"/"+doc.Text("spec", "names", "kind"))
			}
		}
	}

	return versions
}

// storedSize is the size of the release as Helm stores it: JSON, compressed, in base64.
// That holds the chart's own files but not its subcharts'. It is 0 if the release is plainly small.
func storedSize(chart *chartv2.Chart, layers []*valuetrace.Source, outputs []valuetrace.Output) int {
	var manifest strings.Builder
	for _, output := range outputs {
		manifest.WriteString("---\n" + output.Text)
	}

	// Each layer is not stored whole, so only the last counts, to stay below the true size.
	var values map[string]any
	if len(layers) > 0 {
		values = layers[len(layers)-1].Values
	}

	release, err := json.Marshal([]any{chart, values, manifest.String()})
	if err != nil || base64.StdEncoding.EncodedLen(len(release)) < corev1.MaxSecretSize || encodedSize(release, gzip.BestSpeed) < corev1.MaxSecretSize {
		return 0
	}

	return encodedSize(release, gzip.BestCompression)
}

func encodedSize(release []byte, level int) int {
	// Neither the level nor a buffer can fail.
	var compressed bytes.Buffer

	writer, _ := gzip.NewWriterLevel(&compressed, level)
	_, _ = writer.Write(release)
	_ = writer.Close()

	return base64.StdEncoding.EncodedLen(compressed.Len())
}

// apiGuard matches a template's text up to a call of fail, if the last thing that it asks is whether a custom API is absent.
var apiGuard = regexp.MustCompile(`\bnot[\s(]+\$?\.Capabilities\.APIVersions\.Has\s+"(([\w-]+\.[\w.-]+)/[^"]+)".*(?:\n.*){0,3}\bfail\b.*\s*$`)

// demandedAPI returns the custom API without which a template refuses to render, or "".
// As with any custom resource, another release or another repository may install its CRD.
func (r *renderer) demandedAPI(err error) string {
	if err == nil || !r.Release.SeesCluster {
		return ""
	}

	failure := valuetrace.Blame(err, r.files, r.ownFile())

	template := r.tree.templates[failure.File]
	if template == nil {
		return ""
	}

	lines := strings.SplitAfter(string(template.Data), "\n")

	match := apiGuard.FindStringSubmatch(strings.Join(lines[:min(failure.Line, len(lines))], ""))
	if match == nil || slices.Contains(r.APIVersions, match[1]) {
		return ""
	}

	// Of its own groups, we know which versions the cluster serves.
	if slices.ContainsFunc(cluster.Profile{Kubernetes: r.Kubernetes}.APIVersions(), func(api string) bool { return strings.HasPrefix(api, match[2]+"/") }) {
		return ""
	}

	return match[1]
}
