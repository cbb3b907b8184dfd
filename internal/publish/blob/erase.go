package blob

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/minio/minio-go/v7"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/lib/parallel"
	"github.com/gavel/gavel/internal/publish"
)

// afterPrefix matches the rest of a JSON file's key, and captures its topic.
var afterPrefix = regexp.MustCompile(`^[0-9a-f]{32}\.([a-z]+)\.json$`)

// erase deletes a review's files, except the notice of its erasure.
func (d *Destination) erase(ctx context.Context, erased *events.Erased) error {
	prefix := keyPrefix(erased.Pipeline, erased.Review)
	keys, err := d.store.list(ctx, prefix)
	if err != nil {
		return fmt.Errorf("list the files of an erased review: %w", err)
	}
	keys = lists.Filter(keys, func(key string) bool {
		match := afterPrefix.FindStringSubmatch(strings.TrimPrefix(key, prefix))
		return match != nil && match[1] != string(publish.Erasures)
	})
	// The outer context is used, so that one file that cannot be deleted does not keep the others.
	err = parallel.Do(ctx, atOnce, keys, func(_ context.Context, key string) error { return d.removeIfAbout(ctx, key, erased) })
	if err != nil {
		return fmt.Errorf("delete the files of an erased review: %w", err)
	}
	return nil
}

// removeIfAbout reads the file, because its name does not tell ids such as a/1 and A#1 apart.
// The JSON goes last, so that another attempt still finds the Markdown.
func (d *Destination) removeIfAbout(ctx context.Context, key string, erased *events.Erased) error {
	body, err := d.store.get(ctx, key)
	if err != nil {
		return err
	}
	var about struct{ Pipeline, Review string }
	_ = json.Unmarshal(body, &about) // a file that gavel did not write names no review
	if about.Pipeline != erased.Pipeline || about.Review != erased.Review {
		return nil
	}
	if stem, ok := strings.CutSuffix(key, ".decision.json"); ok {
		if err := d.store.remove(ctx, stem+".decision.md"); err != nil {
			return err
		}
	}
	return d.store.remove(ctx, key)
}

func isDenied(err error) bool {
	response, _ := errors.AsType[minio.ErrorResponse](err)
	return response.Code == minio.AccessDenied || errors.Is(err, fs.ErrPermission)
}
