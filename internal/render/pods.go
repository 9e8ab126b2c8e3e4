package render

import (
	"context"

	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
)

// Pods replaces each object by the Pod that its controller will make, and leaves out those that make none.
func Pods(ctx context.Context, cfg *config.Config, objects []document.Document) ([]document.Document, error) {
	builtIn, err := rules.New(cfg)
	if err != nil {
		return nil, err
	}

	var pods []document.Document

	for _, doc := range objects {
		pod, err := builtIn.Pod(ctx, doc)
		if err != nil {
			return nil, doc.Wrap(err)
		}

		if doc.Value = pod; pod != nil {
			pods = append(pods, doc)
		}
	}

	return pods, nil
}
