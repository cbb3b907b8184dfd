package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent"
	"github.com/gavel/gavel/internal/report"
)

// status is an exit status. A command returns it as its error when it has nothing more to print.
type status int

const (
	statusPass      status = 0
	statusFail      status = 1
	statusBad       status = 2 // bad usage, bad input or no connection; any other error too
	statusUndecided status = 3
)

func (s status) Error() string { return "exit status " + strconv.Itoa(int(s)) }

func gateStatus(gate events.Gate) status {
	switch gate {
	case events.GatePass:
		return statusPass
	case events.GateFail:
		return statusFail
	default:
		return statusUndecided
	}
}

// and combines the statuses of two reviews. The worse one wins.
func (s status) and(other status) status {
	rank := []status{statusPass, statusUndecided, statusFail, statusBad}
	return rank[max(slices.Index(rank, s), slices.Index(rank, other))]
}

// exitStatus prints a command's error and gives its status.
func exitStatus(err error) status {
	if err == nil {
		return statusPass
	}
	if s, ok := errors.AsType[status](err); ok {
		return s
	}
	warn("%v", err)
	if errors.Is(err, errNeedsAgents) {
		// The sample does not go through warn, which would remove its indentation.
		fmt.Fprintf(os.Stderr, "\n%s\n", agent.Sample)
	}
	return statusBad
}

// warn writes a message to standard error. It strips terminal escape codes, because the message may quote a sender's text.
func warn(format string, args ...any) {
	prefix := "gavel: "
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		line = report.Plain(line)
		if line != "" {
			fmt.Fprintln(os.Stderr, prefix+line)
			prefix = "  "
		}
	}
}

func warning(text string) { warn("warning: %s", text) }

func warnings(texts []string) {
	for _, text := range texts {
		warning(text)
	}
}

// note tells the user something on standard error, without the escape codes that a file's name may hold.
func note(text string) { fmt.Fprintln(os.Stderr, report.Plain(text)) }
