package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
)

const (
	pipe = "prs"
	// soon is what unfinished work waits for. It runs out while the store is shut,
	// so that the store means the same tomorrow as in ten years.
	soon = 30 * time.Second
)

var pipelines = map[string]aggregate.Pipeline{pipe: {Settings: events.Settings{Policy: "panel", Judges: []string{"ann", "bo"}}}}

//go:embed events.txt
var script string

// A lookup returns a review as the service has it now.
type lookup func(ctx context.Context, pipeline, review string) (*aggregate.Status, error)

// play sends the script's events, each when the last has been dealt with. Some are meant to be refused.
func play(ctx context.Context, c *client.Client, show lookup) error {
	for n, line := range strings.Split(script, "\n") {
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.SplitN(line, " ", 4)
		review, sender, kind := fields[0], fields[1], fields[2]
		data, err := fillIn(ctx, show, review, fields[3])
		if err != nil {
			return fmt.Errorf("line %d: %w", n+1, err)
		}
		event := events.Event{ID: strconv.Itoa(n + 1), Source: "stores", Type: "gavel." + kind + ".v1", Subject: review, Data: []byte(data)}
		if receipt, err := c.Send(ctx, pipe, sender, event); err != nil && receipt.Refusal == nil {
			return fmt.Errorf("line %d: %w", n+1, err)
		}
	}
	return nil
}

func fillIn(ctx context.Context, show lookup, review, data string) (string, error) {
	data = strings.ReplaceAll(data, "$soon", soon.String())
	if !strings.Contains(data, "$") {
		return data, nil
	}
	status, err := show(ctx, pipe, review)
	if err != nil {
		return "", err
	}
	if status.Request != nil {
		return strings.ReplaceAll(data, "$request", status.Request.Request), nil
	}
	finding, err := json.Marshal(status.Decision.Findings[0])
	return strings.ReplaceAll(data, "$finding", string(finding)), err
}
