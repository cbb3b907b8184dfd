package audit

import (
	"errors"
	"fmt"
	"io"

	"github.com/gavel/gavel/internal/audit/scratch"
)

// Fetch saves a bundle that a service is exporting, and returns it for use in place of a Live. The caller must call release. It downloads the
// whole bundle first, so that a broken transfer is an error and does not look like tampering, and so that retention is blocked only briefly.
func Fetch(from io.Reader) (source *Bundle, release func(), err error) {
	file := new(scratch.File)
	_, err = io.Copy(file, from)
	if err == nil {
		source, err = OpenBundle(io.NewSectionReader(file, 0, file.Size()))
	}
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("cannot fetch the log from the service: %w", err), file.Close())
	}
	source.fetched = true
	return source, func() {
		_ = source.Close()
		_ = file.Close()
	}, nil
}
