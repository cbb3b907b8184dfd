// Package blob keeps events as files, in a folder or an S3-compatible store:
// the data as JSON, and for a decision also the report as Markdown.
package blob

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/lib/parallel"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/report"
)

// atOnce is how many files are written or deleted in parallel.
const atOnce = 16

// store holds objects. A reader sees all of an object or none of it.
type store interface {
	put(ctx context.Context, key, contentType string, body []byte) error
	get(ctx context.Context, key string) ([]byte, error)
	remove(ctx context.Context, key string) error
	// list returns the keys in one folder that start with a prefix.
	list(ctx context.Context, prefix string) ([]string, error)
}

// Destination is one folder, or one prefix in a bucket.
type Destination struct {
	store   store
	secrets publish.Secrets
}

// New checks the options. It does not touch the store, which may be down.
func New(options config.Blob) (*Destination, error) {
	// A value that was read from a file often ends in a newline.
	options.URL = strings.TrimSpace(options.URL)
	options.AccessKeyID = strings.TrimSpace(options.AccessKeyID)
	options.SecretAccessKey = strings.TrimSpace(options.SecretAccessKey)
	switch scheme, _, _ := strings.Cut(options.URL, ":"); scheme {
	case "file":
		return newFolder(options)
	case "s3":
		return newBucket(options)
	}
	return nil, errors.New("url must be like file:///var/lib/gavel/archive or s3://bucket/prefix")
}

// Plan implements publish.Planner.
func (*Destination) Plan(backlog []publish.Message) [][]publish.Message {
	return publish.Groups(backlog, atOnce)
}

// Deliver writes each event under its own key, so that a repeat only rewrites the same file.
func (d *Destination) Deliver(ctx context.Context, group []publish.Message) error {
	if err := parallel.Do(ctx, atOnce, group, d.write); err != nil {
		return d.secrets.Hide(err)
	}
	// Delete last, because the same group may have just written a file for the erased review.
	for _, message := range group {
		erased, ok := message.Data.(*events.Erased)
		if !ok {
			continue
		}
		if err := d.erase(ctx, erased); err != nil {
			// An archive's credentials may allow only writing. The erasure is then parked, so that the decisions after it go on.
			return d.secrets.Hide(&publish.Failure{Reason: err.Error(), Permanent: isDenied(err)})
		}
	}
	return nil
}

// write stores an event's files. The JSON goes last, so that whoever finds it also finds the Markdown.
func (d *Destination) write(ctx context.Context, message publish.Message) error {
	stem := key(message)
	if decision, ok := message.Data.(*events.Decision); ok {
		if err := d.store.put(ctx, stem+".md", "text/markdown; charset=utf-8", []byte(report.Markdown(decision))); err != nil {
			return err
		}
	}
	return d.store.put(ctx, stem+".json", "application/json", fmt.Appendf(nil, "%s\n", message.Event.Data))
}

// Test writes a file, and removes it if the credentials allow that.
func (d *Destination) Test(ctx context.Context) error {
	probe := "gavel-test-" + strings.ToLower(rand.Text()) + ".txt"
	if err := d.store.put(ctx, probe, "text/plain", []byte("Written by gavel publishers test. It can be deleted.\n")); err != nil {
		return d.secrets.Hide(err)
	}
	// An archive's credentials often may not delete, and only an erasure needs to.
	_ = d.store.remove(ctx, probe)
	return nil
}

// Close implements publish.Destination.
func (*Destination) Close() error { return nil }
