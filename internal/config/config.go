// Package config reads .fleetvet.yaml.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// FileName is the name under which a configuration is found.
const FileName = ".fleetvet.yaml"

// off is the level of a rule that does not run.
const off = "off"

// Config is a checked configuration. The zero value holds the defaults.
type Config struct {
	Known
	// Environments are those of all the charts.
	Environments []Environment
	Sources      []Source
	Policies     Policies
	Waivers      []*Waiver

	// waiversByName holds the waivers under the plain part of each of their paths, or under "".
	waiversByName map[string][]*Waiver
	names         *ruleNames
	// levels maps a rule id or a family to a severity, or to off.
	levels map[string]string
	ignore []string
	// dir is the folder that ignore patterns are relative to.
	dir string
	// isFound says that nobody named the file, so its paths must stay inside its checkout.
	isFound   bool
	settings  ast.Object
	profile   cluster.Profile
	admission Admission
}

// Load reads the named file. With no name it takes the nearest FileName at or
// above the working directory, or else the defaults. The policies are as for Parse.
func Load(name string, policies ...string) (*Config, error) {
	return LoadWith(func(name string) ([]byte, error) { return files.Read(files.Tree{}, name, files.MaxSize) }, name, policies...)
}

// LoadWith is Load with another way to get the file's content.
func LoadWith(read func(name string) ([]byte, error), name string, policies ...string) (*Config, error) {
	isFound := name == ""

	name, err := Find(name)
	if name == "" {
		return &Config{}, err
	}

	data, err := read(name)
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}

	return parse(name, data, isFound, policies)
}

// Find returns the name of the file that Load would read, or "" if there is none.
func Find(name string) (string, error) {
	if name != "" {
		return name, nil
	}

	nearest, err := filepath.Abs(FileName)
	if err != nil {
		return "", err
	}

	for _, dir := range files.Above(nearest) {
		name := filepath.Join(dir, FileName)
		if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			continue
		}

		// Errors quote the file, so a link may not lead to somebody else's.
		if err := files.Checkout(dir).Check(name); err != nil {
			return "", fmt.Errorf("%w; to trust it, name it with --config", err)
		}

		return name, nil
	}

	return "", nil
}

// Parse checks the content of a configuration file. Each error names its line.
// If the file or the caller names paths of policies, the ids of their rules are left to CheckIDs.
func Parse(name string, data []byte, policies ...string) (*Config, error) {
	return parse(name, data, false, policies)
}

func parse(name string, data []byte, isFound bool, policies []string) (*Config, error) {
	dir, err := filepath.Abs(filepath.Dir(name))
	if err != nil {
		return nil, err
	}

	config := &Config{levels: map[string]string{}, dir: dir, isFound: isFound, settings: ast.NewObject()}

	docs := document.Read(name, data)
	if len(docs) == 0 {
		return config, nil
	}

	root := newRoot(docs[0])
	if len(docs) > 1 {
		return nil, fmt.Errorf("%s:%d: a configuration is one document", name, docs[1].YAML.Locate(nil).Line)
	}

	if err := config.read(root); err != nil {
		return nil, err
	}

	if len(policies) == 0 && len(config.Policies.Paths) == 0 {
		config.names.check(nil, false, root.errors)
	}

	return config, root.err()
}

// Severity returns the severity that a rule has here, and false if it is off.
func (c *Config) Severity(rule catalog.Rule) (finding.Severity, bool) {
	for _, name := range c.names.namesOf(rule) {
		if level, set := c.levels[name]; set {
			return finding.Severity(level), level != off
		}
	}

	return rule.Severity, true
}

// Settings returns what the rules read as input.settings.
func (c *Config) Settings() ast.Object {
	settings := c.profile.Settings()
	if c.settings != nil {
		c.settings.Foreach(settings.Insert)
	}

	return settings
}
