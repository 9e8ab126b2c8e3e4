package gitops

import (
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
)

// argoRequest makes the changes for which Argo CD runs "kustomize edit".
func (r *run) argoRequest(app declaration, from field, place place) kustomize.Request {
	options := from.at("kustomize")
	request := kustomize.Request{Dir: place.dir, Scope: app.scope(), At: r.near(from.at("path")), IsAsked: r.isAsked(app.doc), Settings: r.components(options, place)}

	add := func(setting kustomize.Setting) { request.Settings = append(request.Settings, setting) }
	expand := func(at field) (string, bool) {
		text, isKnown := withEnvironment(app, from, at.text())
		if !isKnown || strings.Contains(text, "{{") {
			r.leaveOut(unknownValue, at, "%q is known only to Argo CD, and is not applied", at.text())

			return "", false
		}

		return text, at.isText()
	}

	for _, name := range []string{"namespace", "namePrefix", "nameSuffix"} {
		if value := options.at(name); known(value) != "" {
			add(value.setting(name))
		}
	}

	for _, patch := range options.at("patches").items() {
		add(patch.setting("patches"))
	}

	for _, image := range options.at("images").items() {
		if text, isKnown := expand(image); isKnown {
			add(image.derivedSetting("images", imageEntry(text)))
		}
	}

	for _, entry := range options.at("replicas").items() {
		if count := entry.at("count"); count.exists() {
			if number, err := strconv.Atoi(strings.Trim(count.term.String(), `"`)); err == nil {
				add(count.derivedSetting("replicas", ast.NewObject(ast.InternedItem("name", entry.at("name").text()), ast.InternedItem("count", number))))
			}
		}
	}

	for key, label := range options.at("commonLabels").entries() {
		if text, isKnown := expand(label); isKnown {
			add(label.derivedSetting("labels", ast.NewObject(
				ast.Item(ast.InternedTerm("pairs"), ast.ObjectTerm(ast.InternedItem(key, text))),
				ast.InternedItem("includeSelectors", !options.at("labelWithoutSelector").isTrue()),
				ast.InternedItem("includeTemplates", options.at("labelIncludeTemplates").isTrue()),
			)))
		}
	}

	for key, annotation := range options.at("commonAnnotations").entries() {
		text, isKnown := annotation.text(), annotation.isText()
		if options.at("commonAnnotationsEnvsubst").isTrue() {
			text, isKnown = expand(annotation)
		}

		if isKnown {
			add(annotation.derivedSetting("commonAnnotations", ast.NewObject(ast.InternedItem(key, text))))
		}
	}

	return request
}

// imageEntry reads NAME[=NEW_NAME][:TAG][@DIGEST], as "kustomize edit set image" takes it.
func imageEntry(text string) ast.Value {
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
		if value != "" && value != "*" {
			entry.Insert(ast.InternedTerm(key), ast.StringTerm(value))
		}
	}

	return entry
}
