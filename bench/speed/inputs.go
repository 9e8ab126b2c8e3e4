package main

import (
	"bytes"
	"errors"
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

var nameAndNamespace = regexp.MustCompile(`  name: .*\n  namespace: .*\n`)

// metadataOf returns the lines with the name and the namespace of a Fleet.
func metadataOf(number int) []byte { return nameAndNamespace.Find(fleets.YAML(number)) }

func autoscalerOf(number int) []byte {
	return fmt.Appendf(nil, `apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
%sspec:
  fleetName: arena-%d
  policy:
    type: Counter
    counter: {key: players, bufferSize: 5, maxCapacity: 10000000}
`, metadataOf(number), number)
}

func allocationOf(number int) []byte {
	return fmt.Appendf(nil, `apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
metadata:
%sspec:
  selectors:
  - matchLabels: {agones.dev/fleet: arena-%d}
`, metadataOf(number), number)
}

func quotaOf(number int) []byte {
	return fmt.Appendf(nil, "apiVersion: v1\nkind: ResourceQuota\nmetadata:\n%sspec:\n  hard: {pods: 100M}\n", metadataOf(number))
}

// writeReferrers gives the rules across objects something to do: an autoscaler
// for every tenth Fleet, an allocation for every hundredth, a quota for every thousandth.
func writeReferrers(dir string, count int) (err error) {
	write := func(kind string, number int, text []byte) {
		err = errors.Join(err, os.WriteFile(fileOf(dir, kind, number), text, 0o644))
	}

	for i := 0; i < count; i += 10 {
		// The autoscaler owns the number of replicas.
		write("fleet", i, replicas.ReplaceAll(fleets.YAML(i), nil))
		write("autoscaler", i, autoscalerOf(i))

		if i%100 == 0 {
			write("allocation", i, allocationOf(i))
		}

		if i%1000 == 0 {
			write("quota", i, quotaOf(i))
		}
	}

	return err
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
