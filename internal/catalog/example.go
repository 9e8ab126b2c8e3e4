package catalog

import (
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/tools/txtar"
)

// Example shows a rule at work: files that it reports, and the same files fixed.
type Example struct {
	Bad, Good []txtar.File
	// Base holds the earlier revision of both, for a rule on updates.
	Base []txtar.File
	// Config is the .fleetvet.yaml that both need, if any.
	Config []byte
}

// Example reads the archive beside the rule's file in policies.Files.
func (r Rule) Example(files fs.FS) (Example, error) {
	name := strings.TrimSuffix(r.File, ".rego") + ".txtar"

	data, err := fs.ReadFile(files, name)
	if err != nil {
		return Example{}, fmt.Errorf("rule %s has no example: %w", r.ID, err)
	}

	var example Example

	for _, file := range txtar.Parse(data).Files {
		switch folder, rest, _ := strings.Cut(file.Name, "/"); folder {
		case "bad":
			example.Bad = append(example.Bad, txtar.File{Name: rest, Data: file.Data})
		case "good":
			example.Good = append(example.Good, txtar.File{Name: rest, Data: file.Data})
		case "base":
			example.Base = append(example.Base, txtar.File{Name: rest, Data: file.Data})
		case ".fleetvet.yaml":
			example.Config = file.Data
		default:
			return Example{}, fmt.Errorf("%s: %s is not under bad/, good/ or base/", name, file.Name)
		}
	}

	if len(example.Bad) == 0 || len(example.Good) == 0 {
		return Example{}, fmt.Errorf("%s needs files under both bad/ and good/", name)
	}

	return example, nil
}
