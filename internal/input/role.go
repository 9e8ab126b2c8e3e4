package input

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/kudo"
	"github.com/fleetvet/fleetvet/internal/manifest"
)

const roleKustomization manifest.Role = "kustomization"

// assignRole recognises the files of tools that are read before there is any object.
func assignRole(doc *manifest.Document) {
	switch {
	case doc.Role == manifest.RoleUnreadable:
	case isEncrypted(doc):
		doc.Role = manifest.RoleOther
	case strings.HasPrefix(doc.String("apiVersion"), "kustomize.config.k8s.io/"),
		doc.Role != manifest.RoleObject && slices.Contains(kustomizationNames, filepath.Base(doc.File)):
		doc.Role = roleKustomization
	default:
		kudo.Recognise(doc)
	}
}
