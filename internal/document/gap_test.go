package document_test

import (
	"testing"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

func TestAGapCoversOnlyItsValue(t *testing.T) {
	labels := fieldpath.New("metadata", "labels")
	doc := document.Read("a.yaml", []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {tier: '${TIER}', app: b}}}"))[0].
		WithUnknown(finding.Unchecked{Reason: finding.Placeholder}, labels.Key("tier"))

	if doc.GapAt(labels.Key("tier"), document.ValuePart) == nil {
		t.Error("the value is not covered")
	}

	if doc.GapAt(labels.Key("tier"), document.KeyPart) != nil || doc.GapAt(labels.Key("app"), document.ValuePart) != nil ||
		doc.GapAt(labels, document.ValuePart) != nil || doc.IsPartial() {
		t.Error("its key, its neighbour, its map or its document is covered")
	}

	if masked, gap := doc.Masked(); gap == nil || masked.Text("metadata", "labels", "tier") != "" || masked.Text("metadata", "labels", "app") != "b" {
		t.Errorf("masked as %v", masked.Value)
	}

	if left := doc.Unchecked(); len(left) != 1 || left[0].Reason != finding.Placeholder || left[0].At.File != "a.yaml" {
		t.Errorf("counted as %v", left)
	}
}
