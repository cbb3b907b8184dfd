package batch

import (
	"context"
	"encoding/json"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

const (
	// Reading the first decisions is enough, because warnings are about params, which all of a batch's reviews share.
	mostDecisionsRead = 1000
	mostWarnings      = 5
)

// Warnings returns the distinct warnings in the first decisions of a batch that has ended.
func Warnings(ctx context.Context, c Decisions, b *events.Batch) (warnings []string, err error) {
	if b.Decided == 0 {
		return nil, nil
	}
	read := 0
	for d, err := range c.BatchDecisions(ctx, b) {
		if err != nil {
			return warnings, err
		}
		var detail struct {
			Warnings []string `json:"warnings"`
		}
		_ = json.Unmarshal(d.Detail, &detail) // a detail of another shape has no warnings
		warnings = lists.AppendNew(warnings, detail.Warnings...)
		warnings = warnings[:min(len(warnings), mostWarnings)]
		read++
		if read == mostDecisionsRead {
			break
		}
	}
	return warnings, nil
}
