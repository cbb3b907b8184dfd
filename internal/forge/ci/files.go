package ci

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/gavel/gavel/internal/lib/atomicfile"
	"github.com/gavel/gavel/internal/report"
)

// Files are where a job's results go. A file with no name is not written.
type Files struct {
	// Summary and SARIF are replaced.
	Summary, SARIF string
	// StepSummary and StepOutput are GitHub's, and are appended to.
	StepSummary, StepOutput string
}

// Write writes every file that it can.
func (j *Job) Write(f Files) error {
	var failures []error
	outputs := "gate=" + string(j.Gate()) + "\n"
	if j.isSingle() {
		outputs += "outcome=" + report.Plain(j.Decisions[0].Outcome) + "\n"
	}
	// Write no SARIF if there is no decision. Uploading an empty one would close every code scanning alert.
	if f.SARIF != "" && len(j.Decisions) > 0 {
		err := j.writeSARIF(f.SARIF)
		failures = append(failures, err)
		// A line break in the name would start another output.
		if err == nil && !strings.ContainsAny(f.SARIF, "\r\n") {
			outputs += "sarif-file=" + f.SARIF + "\n"
		}
	}
	if f.Summary != "" {
		failures = append(failures, atomicfile.Write(f.Summary, []byte(j.Markdown())))
	}
	if f.StepSummary != "" {
		failures = append(failures, appendTo(f.StepSummary, j.Markdown()))
	}
	if f.StepOutput != "" {
		failures = append(failures, appendTo(f.StepOutput, outputs))
	}
	return errors.Join(failures...)
}

func (j *Job) writeSARIF(path string) error {
	var log bytes.Buffer
	if err := report.WriteSARIF(&log, j.Decisions, j.Root); err != nil {
		return err
	}
	return atomicfile.Write(path, log.Bytes())
}

func appendTo(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return cmp.Or(err, file.Close())
}
