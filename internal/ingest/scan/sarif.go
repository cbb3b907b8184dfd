package scan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

func isSARIF(n *jsondoc.Node) bool {
	// A judge may add its verdict to a log. Read as a scan, a rejection would be lost.
	if events.StanceOf(n.Get("verdict").Text()) == events.StanceRejects {
		return false
	}
	if n.Has("runs") {
		return n.Has("version", "$schema") || n.Get("runs").First().Has("tool")
	}
	return strings.Contains(events.Fold(n.Get("$schema").Text()), "sarif")
}

func (r *Reader) addSARIF(log *jsondoc.Node) error {
	if version := log.Get("version").Text(); version != "" && !strings.HasPrefix(version, "2.1") {
		return fmt.Errorf("this is SARIF %.20s; have the tool write SARIF 2.1.0", version)
	}
	runs := log.Get("runs").Elements()
	if len(runs) == 0 {
		return errors.New("the SARIF log has no runs, so no scan finished; check the step that writes it")
	}
	if len(r.runs)+len(runs) > events.MaxSeats {
		return errTooManyRuns
	}
	for i, node := range runs {
		run := r.start("")
		if err := readSARIFRun(run, node); err != nil {
			return fmt.Errorf("runs[%d]: %w", i, err)
		}
		if slices.ContainsFunc(log.Get("inlineExternalProperties").Elements(), holdsOutcome) {
			run.failf("results or invocations are kept in inlineExternalProperties, which gavel does not read")
		}
	}
	return nil
}

// holdsOutcome reports whether external properties include any that decide a run's verdict.
func holdsOutcome(external *jsondoc.Node) bool {
	return len(external.Get("results").Elements())+len(external.Get("invocations").Elements()) > 0
}

func readSARIFRun(run *Run, node *jsondoc.Node) error {
	driver := node.Get("tool", "driver")
	if !driver.IsObject() {
		return errors.New("the run has no tool.driver; have the tool write SARIF 2.1.0")
	}
	run.setName(driver.Get("name").Text())
	run.version = cmp.Or(driver.Get("semanticVersion").Text(), driver.Get("version").Text())
	index := newSARIFIndex(node)
	index.checkFinished(run, node)
	for i, result := range node.Get("results").Elements() {
		if err := index.addResult(run, result); err != nil {
			return fmt.Errorf("results[%d]: %w", i, err)
		}
	}
	return nil
}

// checkFinished looks for the signs of an incomplete result set in §3.14.23 and appendix I of SARIF 2.1.0.
func (s *sarifIndex) checkFinished(run *Run, node *jsondoc.Node) {
	invocations := node.Get("invocations").Elements()
	run.saysFinished = len(invocations) > 0
	for _, invocation := range slices.Concat(invocations, node.Get("conversion", "invocation").Elements()) {
		s.checkNotifications(run, invocation)
		checkInvocation(run, invocation)
	}
	switch {
	case holdsOutcome(node.Get("externalPropertyFileReferences")):
		run.failf("its results or invocations are kept in external files, which gavel does not read")
	case node.Get("results") == nil:
		run.failf("the run has no list of results, so the analysis never began")
	}
}

func checkInvocation(run *Run, invocation *jsondoc.Node) {
	success := invocation.Get("executionSuccessful")
	succeeded := events.Fold(success.Text()) == "true"
	run.saysFinished = run.saysFinished && succeeded
	exitCode := invocation.Get("exitCode").Text()
	signal := cmp.Or(invocation.Get("exitSignalName").Text(), invocation.Get("exitSignalNumber").Text())
	switch startFailure := invocation.Get("processStartFailureMessage").Text(); {
	case startFailure != "":
		run.failf("the tool did not start: %s", startFailure)
	case strings.HasPrefix(signal, "SIG"):
		// Check for "SIG", because SpotBugs puts words such as "BUGS FOUND" in this field even when it succeeded.
		run.failf("the tool was ended by %.20s", signal)
	case succeeded:
	case exitCode != "" && (success != nil || exitCode != "0"):
		run.failf("the tool ended with status %s and did not report success", exitCode)
	case success != nil || signal != "" || !invocation.IsObject():
		run.failf("the tool did not report success")
	}
}

func (s *sarifIndex) checkNotifications(run *Run, invocation *jsondoc.Node) {
	overrides := s.notifications.overrides(invocation.Get("notificationConfigurationOverrides"))
	for _, list := range []string{"toolExecutionNotifications", "toolConfigurationNotifications"} {
		for _, notification := range invocation.Get(list).Elements() {
			reference := notification.Get("descriptor")
			descriptor := s.notifications.find(reference.Get("id").Text(), reference.Get("index"), reference)
			level := cmp.Or(notification.Get("level").Text(), overrides[descriptor], descriptor.Get("defaultConfiguration", "level").Text())
			exception := notification.Get("exception")
			harmless := slices.Contains([]string{"warning", "note", "none", "info"}, events.Fold(level)) || level == "" && exception == nil
			if !harmless {
				message := s.message(notification.Get("message"), descriptor)
				run.failf("%s", cmp.Or(message, exception.Get("message").Text(), "the tool reported an error"))
			}
		}
	}
}
