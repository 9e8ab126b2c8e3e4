package helm

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Problem is a fault of the chart as a whole, which shows in none of its objects.
type Problem struct {
	document.Failure
	File string
}

func notInstalled(file, reason string) Problem {
	return Problem{File: file, Failure: document.Failure{Of: document.FailedInstall, Reason: reason}}
}

func (p Problem) place(fsys fs.FS) finding.Location {
	if docs := document.Peek(fsys, p.File); len(p.Path) > 0 && len(docs) > 0 {
		return docs[0].Origin.Locate(docs[0], p.Path, document.ValuePart)[0]
	}

	return finding.Location{File: p.File}
}

// content matches a line that is neither a comment nor a separator.
var content = regexp.MustCompile(`(?m)^(---)?[ \t]*([^#\s-]|-[^-])`)

// problems makes the checks by which "helm install" differs from "helm template".
func (r *renderer) problems(enabled *chartv2.Chart, outputs []valuetrace.Output) []Problem {
	problems := r.staleDependencies()
	if r.Release.TemplateOnly {
		return problems
	}

	for file, data := range r.crdFiles(enabled) {
		if !content.Match(data) {
			problems = append(problems, notInstalled(file, "this file in crds/ holds no object"))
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
func (r *renderer) staleDependencies() []Problem {
	var problems []Problem

	for chart := range family(r.tree.root) {
		file := metadataFile
		if rawFile(chart, "requirements.yaml") != nil {
			file = "requirements.yaml"
		}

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

			problems = append(problems, Problem{File: r.tree.path(chart, file), Failure: document.Failure{
				Of: document.FailedDependency, Path: fieldpath.New("dependencies").Index(i).Key("version"),
				Reason: fmt.Sprintf("charts/ has %s %s, which does not match %q, so it does not get the alias %s",
					wanted.Name, strings.Join(versions, " and "), wanted.Version, wanted.Alias),
			}})
		}
	}

	return problems
}

// crdFiles yields the manifests in crds/ that Helm installs before it renders.
func (r *renderer) crdFiles(enabled *chartv2.Chart) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for chart := range family(enabled) {
			for _, file := range chart.Files {
				if !r.Release.SkipCRDs && isCRDFile(file.Name) && !yield(r.tree.path(chart, file.Name), file.Data) {
					return
				}
			}
		}
	}
}

func isCRDFile(name string) bool {
	return strings.HasPrefix(name, "crds/") && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// crdVersions returns what the chart's own CRDs add to .Capabilities.APIVersions.
func (r *renderer) crdVersions(enabled *chartv2.Chart) []string {
	asks := func(text []byte) bool { return bytes.Contains(text, []byte("APIVersions")) }
	if r.Release.TemplateOnly || !slices.ContainsFunc(r.texts(), asks) {
		return nil
	}

	var versions []string

	for file, data := range r.crdFiles(enabled) {
		for _, output := range valuetrace.Split(file, string(data)) {
			var crd struct {
				Spec struct {
					Group    string
					Names    struct{ Kind string }
					Versions []struct {
						Name   string
						Served bool
					}
				}
			}

			r.watch.Lap()

			// The rules report a file that is no CRD.
			_ = yaml.Unmarshal([]byte(output.Text), &crd)

			for _, version := range crd.Spec.Versions {
				if apiVersion := crd.Spec.Group + "/" + version.Name; version.Served {
					versions = append(versions, apiVersion, apiVersion+"/"+crd.Spec.Names.Kind)
				}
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
	if err != nil || base64.StdEncoding.EncodedLen(len(release)) < corev1.MaxSecretSize {
		return 0
	}

	// Neither the level nor a buffer can fail.
	var compressed bytes.Buffer

	writer, _ := gzip.NewWriterLevel(&compressed, gzip.BestCompression)
	_, _ = writer.Write(release)
	_ = writer.Close()

	return base64.StdEncoding.EncodedLen(compressed.Len())
}
