package audit

import (
	"errors"
	"fmt"
	"io"

	"github.com/gavel/gavel/internal/audit/scratch"
)

// Fetch saves a bundle that a service is exporting, and returns it to be used in place of a Live. The caller must call release.
// It saves all of it first, so that a broken transfer is an error and not a finding, and so that retention waits no longer than it must.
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
