// Package apply works out what the API server makes of a manifest: the object that it shows to a policy,
// and what it holds before and after an update.
package apply

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"

	"github.com/open-policy-agent/opa/v1/ast"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	strictjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/fleetvet/fleetvet/internal/terms"
)

// Update returns the object that creating old stores, and the one that applying next over it
// asks to store. Both have their defaults. A kind that has no Go type here is returned as it is.
func Update(kind schema.GroupVersionKind, old, next ast.Value) (before, after ast.Value, err error) {
	goType := cmp.Or(agonesTypes[kind], scheme.Scheme.AllKnownTypes()[kind])
	if goType == nil {
		return old, next, nil
	}

	oldJSON, nextJSON := terms.JSON(old), terms.JSON(next)

	live, err := store(goType, oldJSON)
	if err != nil {
		return nil, nil, err
	}

	// kubectl merges only the lists of built-in kinds, and Agones fills in no default that a merge would keep.
	if scheme.Scheme.Recognizes(kind) {
		if nextJSON, err = merge(goType, oldJSON, nextJSON, live); err != nil {
			return nil, nil, err
		}
	}

	updated, err := store(goType, nextJSON)
	if err != nil {
		return nil, nil, err
	}

	if before, err = ast.ValueFromReader(bytes.NewReader(live)); err != nil {
		return nil, nil, err
	}

	after, err = ast.ValueFromReader(bytes.NewReader(updated))

	return before, after, err
}

func store(goType reflect.Type, data []byte) ([]byte, error) {
	object, err := decode(goType, data)
	if err != nil {
		return nil, err
	}

	return json.Marshal(object)
}

// decode reads an object into its Go type, which drops the zero values that mean "absent", and fills in the defaults.
func decode(goType reflect.Type, data []byte) (any, error) {
	object := reflect.New(goType)
	if err := strictjson.Unmarshal(data, object.Interface()); err != nil {
		return nil, err
	}

	fillIn(object)

	if claim, isClaim := reflect.TypeAssert[*corev1.PersistentVolumeClaim](object); isClaim {
		mirrorDataSource(&claim.Spec)
	}

	return object.Interface(), nil
}

// merge is the three-way merge of kubectl apply and Helm. It clears a field that the manifest
// drops, and keeps a default that neither manifest wrote, even if it no longer fits.
func merge(goType reflect.Type, old, next, live []byte) ([]byte, error) {
	strategies := strategicpatch.PatchMetaFromStruct{T: goType}

	const overwrite = true

	patch, err := strategicpatch.CreateThreeWayMergePatch(old, next, live, strategies, overwrite)
	if err != nil {
		return nil, err
	}

	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(live, patch, strategies)
}
