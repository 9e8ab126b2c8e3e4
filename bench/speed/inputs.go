package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/fleetvet/fleetvet/bench/fleets"
)

const filesPerFolder = 1000

func fileOf(dir, kind string, number int) string {
	return filepath.Join(dir, fmt.Sprint("group-", number/filesPerFolder), fmt.Sprintf("%s-%d.yaml", kind, number))
}

func writeFiles(dir string, count int) error {
	for i := range count {
		path := fileOf(dir, "fleet", i)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}

		if err := os.WriteFile(path, fleets.YAML(i), 0o644); err != nil {
			return err
		}
	}

	return nil
}

var nameAndNamespace = regexp.MustCompile(`  name: (.*)\n  namespace: .*\n`)

// writeAutoscalers gives the rules across objects something to do.
func writeAutoscalers(dir string, count int) error {
	for i := 0; i < count; i += 10 {
		fleet := nameAndNamespace.FindSubmatch(fleets.YAML(i))
		autoscaler := fmt.Appendf(nil, `apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
%sspec:
  fleetName: %s
  policy:
    type: Counter
    counter: {key: players, bufferSize: 5, maxCapacity: 10000000}
`, fleet[0], fleet[1])

		if err := os.WriteFile(fileOf(dir, "autoscaler", i), autoscaler, 0o644); err != nil {
			return err
		}

		// The autoscaler owns the number of replicas.
		unsized := replicas.ReplaceAll(fleets.YAML(i), nil)
		if err := os.WriteFile(fileOf(dir, "fleet", i), unsized, 0o644); err != nil {
			return err
		}
	}

	return nil
}

var replicas = regexp.MustCompile(`  replicas: .*\n`)

func writeStream(path string, count int) error {
	var stream []byte
	for i := range count {
		stream = append(append(stream, "---\n"...), fleets.YAML(i)...)
	}

	return os.WriteFile(path, stream, 0o644)
}

func writeList(path string, count int) error {
	list := []byte("apiVersion: v1\nitems:\n")
	for i := range count {
		list = fmt.Appendf(list, "- %s\n", bytes.ReplaceAll(bytes.TrimSpace(fleets.YAML(i)), []byte("\n"), []byte("\n  ")))
	}

	return os.WriteFile(path, append(list, "kind: List\n"...), 0o644)
}

// part is something that one object may have many of.
type part struct {
	name string
	// Each format takes a number from 10000 up, and goes after the first line that equals its key.
	additions map[string]string
}

var parts = []part{
	{"env entries", map[string]string{"            env:\n": "            - {name: V%d, value: x}\n"}},
	{"ports", map[string]string{"      ports:\n": "      - {name: p%[1]d, portPolicy: Static, containerPort: %[1]d, hostPort: %[1]d}\n"}},
	{"volumes", map[string]string{
		"          volumes:\n":        "          - {name: v%d, emptyDir: {}}\n",
		"            volumeMounts:\n": "            - {name: v%[1]d, mountPath: /v%[1]d}\n",
	}},
	{"labels", map[string]string{"      labels:\n": "        l%d: x\n"}},
}

func (p part) fleet(size int) []byte {
	fleet := strings.NewReplacer(
		"          containers:\n", "          volumes:\n          containers:\n",
		"            env:\n", "            volumeMounts:\n            env:\n",
	).Replace(string(fleets.YAML(0)))

	for line, format := range p.additions {
		lines := []byte(line)
		for i := range size {
			lines = fmt.Appendf(lines, format, 10_000+i)
		}

		fleet = strings.Replace(fleet, line, string(lines), 1)
	}

	return []byte(fleet)
}
