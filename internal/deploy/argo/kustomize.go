package argo

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// kustomization returns the node for a source that kustomize builds.
func (s source) kustomization() *deploy.Node {
	if !s.Builder.HasKustomization(s.place.Dir) {
		return gitops.Failed(deploy.Build, document.FailedArgoBuild, s.from.At("kustomize"), "%q has no kustomization", s.from.At("path").Text())
	}

	if clash, force := s.clash(); clash.Exists() {
		return s.failed(clash, "the kustomization has this key too, and %s is not set", force)
	}

	node := &deploy.Node{Kind: deploy.Build, Root: s.place.Dir, Inputs: append(s.Builder.Files(s.place.Dir), s.ComponentFiles(s.from.At("kustomize"), s.place)...)}
	node.Render = func(ctx context.Context, _ *cluster.Target) deploy.Output {
		request, left := s.request()
		built := s.Builder.Build(ctx, node, request)
		built.Unchecked = append(built.Unchecked, left...)

		built = built.Then(s.apply)
		if flags := s.Builder.Flags(request); flags != nil {
			built.Nodes = append(built.Nodes, s.buildOptions(flags))
		}

		return built
	}

	return node
}

// buildOptions returns a node that fails for each flag which argocd-cm does not give to kustomize.
func (s source) buildOptions(flags []kustomize.Flag) *deploy.Node {
	settings, key := gitops.Ref("ConfigMap", s.Doc.Namespace(), "argocd-cm"), "kustomize.buildOptions"
	if name := s.from.At("kustomize", "version").Text(); name != "" {
		key += "." + name
	}

	return &deploy.Node{Needs: []finding.Ref{settings}, Render: func(context.Context, *cluster.Target) (output deploy.Output) {
		found, isFound := s.Cluster.Find(settings)
		options := found.At("data", key)

		given := options.Text()
		if !isFound {
			given = strings.Join(s.BuildOptions, " ")
		}

		given = strings.Join(strings.Fields(strings.ReplaceAll(given, "=", " ")), " ")

		for _, flag := range flags {
			failure := document.Failure{Of: document.FailedArgoBuild, Path: flag.Path, Reason: "this entry " + flag.Why + ", so " + key + " in argocd-cm must have " + flag.Name}
			if !isFound || options.IsUnknown() {
				failure.Of = document.FailedArgoDefaults
			}

			if !strings.Contains(given, flag.Name) {
				declared := s.from.At("path").Place()
				declared.Note = "where Argo CD is told to build it"
				output.Documents = append(output.Documents, document.NewRemark(document.Notes{Failure: &failure}, s.Scope(), flag.At, declared))
			}
		}

		return output
	}}
}

// buildOptionsKey matches the setting in argocd-cm, in a patch of it, in the values of Argo CD's chart and in the operator's resource.
var buildOptionsKey = regexp.MustCompile(`(?m)^[ \t]*["']?kustomize(?:\.b|B)uildOptions[\w.]*["']?:((?:[^\n#]|\n[ \t]+--)*)`)

// BuildOptionsIn returns the options for kustomize that a file sets.
func BuildOptionsIn(text []byte) (options []string) {
	if bytes.Contains(text, []byte("uildOptions")) {
		for _, match := range buildOptionsKey.FindAllSubmatch(text, -1) {
			options = append(options, string(match[1]))
		}
	}

	return options
}

// clash returns a label or an annotation that "kustomize edit add" refuses, and the option that would force it.
func (s source) clash() (gitops.Field, string) {
	options := s.from.At("kustomize")

	for _, kind := range []string{"Labels", "Annotations"} {
		for key, value := range options.At("common" + kind).Entries() {
			isAdded := !options.At("forceCommon"+kind).IsTrue() && (kind != "Labels" || !options.At("labelWithoutSelector").IsTrue())

			if isAdded && slices.ContainsFunc(document.Peek(s.Input.Tree, s.Builder.Files(s.place.Dir)[0]), func(own document.Document) bool {
				return gitops.FieldOf(own).At("common"+kind, key).Exists()
			}) {
				return value, "forceCommon" + kind
			}
		}
	}

	return gitops.Field{}, ""
}

// request holds the changes for which Argo CD runs "kustomize edit".
func (s source) request() (request kustomize.Request, left []finding.Unchecked) {
	options := s.from.At("kustomize")
	request = kustomize.Request{Dir: s.place.Dir, Scope: s.Scope(), At: s.from.At("path").Place()}
	request.Settings, left = s.Components(options, s.place)
	request.KubeVersion, request.APIVersions = capabilities(options)
	add := func(setting kustomize.Setting) { request.Settings = append(request.Settings, setting) }
	expand := func(at gitops.Field) (string, bool) {
		text, isKnown := s.expand(at.Text())
		if !isKnown || strings.Contains(text, "{{") {
			left = append(left, s.Gap(finding.UnknownValues, at, "%q is known only to Argo CD, and is not applied", at.Text()))

			return "", false
		}

		return text, at.IsText()
	}

	for _, name := range []string{"namespace", "namePrefix", "nameSuffix"} {
		if value := options.At(name); value.Known() != "" {
			add(value.Setting(name))
		}
	}

	for _, patch := range options.At("patches").Items() {
		add(patch.Setting("patches"))
	}

	for _, image := range options.At("images").Items() {
		if text, isKnown := expand(image); isKnown {
			add(image.DerivedSetting("images", s.imageEntry(text)))
		}
	}

	for _, entry := range options.At("replicas").Items() {
		if count := entry.At("count"); count.Exists() {
			if number, err := strconv.Atoi(strings.Trim(count.Term.String(), `"`)); err == nil {
				add(count.DerivedSetting("replicas", ast.NewObject(ast.InternedItem("name", entry.At("name").Text()), ast.InternedItem("count", number))))
			}
		}
	}

	for key, label := range options.At("commonLabels").Entries() {
		if text, isKnown := expand(label); isKnown {
			add(label.DerivedSetting("labels", ast.NewObject(
				ast.Item(ast.InternedTerm("pairs"), ast.ObjectTerm(ast.InternedItem(key, text))),
				ast.InternedItem("includeSelectors", !options.At("labelWithoutSelector").IsTrue()),
				ast.InternedItem("includeTemplates", options.At("labelIncludeTemplates").IsTrue()),
			)))
		}
	}

	for key, annotation := range options.At("commonAnnotations").Entries() {
		text, isKnown := annotation.Text(), annotation.IsText()
		if options.At("commonAnnotationsEnvsubst").IsTrue() {
			text, isKnown = expand(annotation)
		}

		if isKnown {
			add(annotation.DerivedSetting("commonAnnotations", ast.NewObject(ast.InternedItem(key, text))))
		}
	}

	return request, left
}

// capabilities returns what a tool's options tell charts of the cluster. Argo CD keeps only the numbers of the version.
func capabilities(options gitops.Field) (kubeVersion string, apiVersions []string) {
	kubeVersion = options.At("kubeVersion").Known()
	if parsed, err := version.ParseGeneric(kubeVersion); err == nil {
		kubeVersion = parsed.String()
	}

	for _, item := range options.At("apiVersions").Items() {
		apiVersions = append(apiVersions, item.Text())
	}

	return kubeVersion, apiVersions
}

// imageEntry reads NAME[=NEW_NAME][:TAG][@DIGEST], as "kustomize edit set image" takes it. A * keeps that part of the kustomization's own entry.
func (s source) imageEntry(text string) ast.Value {
	name, image, isRenamed := strings.Cut(text, "=")
	if !isRenamed {
		image = text
	}

	image, digest, _ := strings.Cut(image, "@")

	var tag string
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		image, tag = image[:colon], image[colon+1:]
	}

	if !isRenamed {
		name, image = image, ""
	}

	entry := ast.NewObject()

	for key, value := range map[string]string{"name": name, "newName": image, "newTag": tag, "digest": digest} {
		if value == "*" {
			value = terms.Text(s.Builder.Image(s.place.Dir, name), key)
		}

		if value != "" {
			entry.Insert(ast.InternedTerm(key), ast.StringTerm(value))
		}
	}

	return entry
}
