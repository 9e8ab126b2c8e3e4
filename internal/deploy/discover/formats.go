package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/deploy"
)

// These are how conftest picks its parsers. A stem may have any suffix, as in Dockerfile.debug.
var (
	otherStems      = []string{"dockerfile", "jenkinsfile", ".env"}
	otherNames      = []string{"codeowners", "nginx.conf"}
	otherExtensions = []string{
		".codeowners", ".cue", ".cyclonedx", ".dockerfile", ".dockerignore", ".dotenv", ".edn", ".env", ".gitignore", ".groovy",
		".hcl", ".hcl1", ".hcl2", ".hocon", ".ignore", ".ini", ".jsonc", ".jsonnet", ".nginx", ".properties", ".spdx",
		".textpb", ".textproto", ".tf", ".tfvars", ".toml", ".vcl", ".xml",
	}
)

// isHousekeeping recognises the files of those formats that almost every repository has, and that say nothing of what it deploys.
func isHousekeeping(path string) bool {
	return slices.Contains([]string{".gitignore", ".dockerignore", ".ignore", "CODEOWNERS"}, filepath.Base(path))
}

// isOtherFormat reports whether conftest would parse the file as something other than YAML or JSON.
// Many such files are valid YAML too, as one long string that no policy objects to.
func isOtherFormat(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	hasStem := func(stem string) bool { return name == stem || strings.HasPrefix(name, stem+".") }

	return !deploy.IsManifestName(name) &&
		(slices.ContainsFunc(otherStems, hasStem) || slices.Contains(otherNames, name) || slices.Contains(otherExtensions, filepath.Ext(name)))
}
