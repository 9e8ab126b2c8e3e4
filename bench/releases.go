package main

import (
	"errors"
	"fmt"
	"strings"
)

const (
	releaseCount = 60
	components   = 40
	// settings is how many values each component has, which makes a schema of about 250 KB.
	settings = 60
)

const chartHelpers = `{{- define "labels" -}}
app.kubernetes.io/name: {{ .name }}
app.kubernetes.io/instance: {{ .top.Release.Name }}
{{- end }}
{{- define "metadata" -}}
name: {{ .top.Release.Name }}-{{ .name }}
labels:
  {{- include "labels" . | nindent 2 }}
  helm.sh/chart: {{ .top.Chart.Name }}-{{ .top.Chart.Version }}
{{- end }}
`

// componentTemplate takes the component's name, and the lines that print its settings.
const componentTemplate = `{{- $own := .Values.%[1]s }}
{{- $context := dict "top" . "name" "%[1]s" }}
{{- if $own.enabled }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "metadata" $context | nindent 2 }}
data:
%[2]s---
apiVersion: v1
kind: Service
metadata: {{- include "metadata" $context | nindent 2 }}
spec:
  selector: {{- include "labels" $context | nindent 4 }}
  ports: [{port: 80, targetPort: http}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "metadata" $context | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "labels" $context | nindent 6 }}
  template:
    metadata:
      labels: {{- include "labels" $context | nindent 8 }}
    spec:
      containers:
      - name: main
        image: "registry.example/%[1]s:{{ $own.tag | default .Chart.AppVersion }}"
        ports: [{name: http, containerPort: 8080}]
        envFrom: [{configMapRef: {name: {{ .Release.Name }}-%[1]s}}]
        resources: {{- toYaml $own.resources | nindent 10 }}
{{- end }}
`

// writeChart writes a chart of many optional components, with a schema that describes each of their values.
func (b *bench) writeChart(dir string) {
	var defaults, schemas []string

	for i := range components {
		name := fmt.Sprint("part", i)
		printed, values, properties := "", "", `"enabled": {"type": "boolean"}`

		for j := range settings {
			printed += fmt.Sprintf("  {{- with $own.setting%[1]d }}\n  SETTING_%[1]d: {{ tpl . $ | quote }}\n  {{- end }}\n", j)
			values += fmt.Sprintf("  # Sets SETTING_%[1]d in the container.\n  setting%[1]d: \"\"\n", j)
			properties += fmt.Sprintf(",\n"+`"setting%[1]d": {"type": "string", "maxLength": 200, "description": "Sets SETTING_%[1]d in the container."}`, j)
		}

		b.write(dir+"/templates/"+name+".yaml", fmt.Appendf(nil, componentTemplate, name, printed))
		defaults = append(defaults, name+":\n  enabled: false\n  resources: {requests: {cpu: 100m, memory: 64Mi}}\n"+values)
		schemas = append(schemas, fmt.Sprintf(`%q: {"type": "object", "properties": {%s}}`, name, properties))
	}

	b.write(dir+"/Chart.yaml", []byte("apiVersion: v2\nname: platform\nversion: 1.4.2\nappVersion: 2.7.1\n"))
	b.write(dir+"/templates/_helpers.tpl", []byte(chartHelpers))
	b.write(dir+"/values.yaml", []byte(strings.Join(defaults, "")))
	b.write(dir+"/values.schema.json", []byte(`{"type": "object", "properties": {`+strings.Join(schemas, ",\n")+"}}"))
}

const fluxKustomization = `---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: app-%[1]d, namespace: flux-system}
spec:
  interval: 1h
  path: ./apps/%[1]d
  prune: true
  targetNamespace: team-%[1]d
  sourceRef: {kind: GitRepository, name: flux-system}
`

const helmRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app-%d}
spec:
  interval: 1h
  chart:
    spec:
      chart: ./chart
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
  values: %s
`

// releaseValues switches two components on.
func releaseValues(number int, tag string) string {
	return fmt.Sprintf(`{part%d: {enabled: true, tag: %s, setting1: team-%d}, part%d: {enabled: true, setting2: "{{ .Release.Name }}"}}`,
		number%components, tag, number, (number+1)%components)
}

// writeReleases commits a Flux repository with so many releases of one chart, and then changes the first. It returns its path.
func (b *bench) writeReleases(count int) string {
	dir := fmt.Sprint("releases-", count)
	b.writeChart(dir + "/chart")

	var apps []byte

	for i := range count {
		apps = fmt.Appendf(apps, fluxKustomization, i)
		b.write(fmt.Sprintf("%s/apps/%d/kustomization.yaml", dir, i), []byte("resources: [release.yaml]\n"))
		b.write(fmt.Sprintf("%s/apps/%d/release.yaml", dir, i), fmt.Appendf(nil, helmRelease, i, releaseValues(i, "v1")))
	}

	b.write(dir+"/clusters/main/apps.yaml", apps)
	b.commit(dir)
	b.write(dir+"/apps/0/release.yaml", fmt.Appendf(nil, helmRelease, 0, releaseValues(0, "v2")))

	return b.path(dir)
}

func checkReleases(name, dir string, count int, args ...string) job {
	want := fmt.Sprintf(`(?m)^0 errors and 0 warnings in .*\nchecked: %d of %[1]d releases?`, count)

	return job{name: name, dir: dir, args: append([]string{*fleetvet, "check"}, args...), want: want}
}

func diffReleases(name, dir string) job {
	return job{name: name, dir: dir, args: []string{*fleetvet, "diff", "--base", "HEAD", "."}, want: `part0:v2`}
}

func (b *bench) releases() error {
	dir := b.writeReleases(releaseCount)

	var valueFiles []string
	for i := range releaseCount {
		valueFiles = append(valueFiles, b.write(fmt.Sprintf("values/%d.yaml", i), []byte(releaseValues(i, "v1"))))
	}

	return b.compare(fmt.Sprintf("%d releases of one large chart", releaseCount), min(*rounds, 3),
		job{
			name: "helm template, two at a time", dir: dir, stdin: []byte(strings.Join(valueFiles, "\n")),
			args: []string{"xargs", "-P", "2", "-n", "1", "helm", "template", "app", "./chart", "--values"},
			want: fmt.Sprintf(`(?s)(kind: Deployment.*){%d}`, 2*releaseCount),
		},
		checkReleases("fleetvet check", dir, releaseCount, ".").aiming(0.7),
		checkReleases("fleetvet check, one named as a file", dir, 1, "apps/7/release.yaml").aiming(0.1),
	)
}

func (b *bench) changedRelease() error {
	dir := b.writeReleases(releaseCount)

	return b.compare(fmt.Sprintf("A change to one of %d releases", releaseCount), min(*rounds, 3),
		checkReleases("fleetvet check", dir, releaseCount, "."),
		checkReleases("fleetvet check --base", dir, releaseCount, "--base", "HEAD", ".").aiming(1.2),
		diffReleases("fleetvet diff", dir).aiming(1.2),
	)
}

func (b *bench) moreReleases() error {
	const count = releaseCount / 3

	few, many := b.writeReleases(count), b.writeReleases(10*count)

	return errors.Join(
		b.compare("Ten times the releases", 1,
			checkReleases(fmt.Sprint(count), few, count, "."), checkReleases(fmt.Sprint(10*count), many, 10*count, ".").aiming(tenfold)),
		b.compare("Ten times the releases, under diff", 1, diffReleases(fmt.Sprint(count), few), diffReleases(fmt.Sprint(10*count), many).aiming(tenfold)),
	)
}
