package access

import (
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
)

// An administrator calls the workers on subjects that do not name the caller. The import into the user's
// account adds the user's name, or the user's pipelines, so the caller cannot choose them.

// teamSuffix is added to the user's name in the subject if the user administers only some of the pipelines.
const teamSuffix = ".team"

// AdminSubject is where a pipeline's settings are read and changed.
func AdminSubject(ns events.Namespace, pipeline string) string {
	return ns.String() + ".admin." + pipeline
}

// PipelinesSubject is where the pipelines are listed.
func PipelinesSubject(ns events.Namespace) string { return ns.String() + ".pipelines" }

// AdminFilters returns the subjects that match every administrator's call, as it arrives in gavel's account.
func AdminFilters(ns events.Namespace) []string {
	return []string{AdminSubject(ns, ">"), PipelinesSubject(ns), PipelinesSubject(ns) + ".>"}
}

// AdminCaller says who made a call, and about which pipeline. It is read from the call's subject.
type AdminCaller struct {
	// Pipeline is empty for a call that lists the pipelines.
	Pipeline string
	// User is empty for a caller in gavel's own account, who may do everything.
	User string
	// ForTeam says that the user administers only some of the pipelines.
	ForTeam bool
	// only lists the pipelines that the caller may see, or is nil for all.
	only []string
}

// Lists reports whether the caller may see a pipeline in a list.
func (c AdminCaller) Lists(pipeline string) bool {
	return c.only == nil || slices.Contains(c.only, pipeline)
}

// ReadAdminSubject parses the subject of an administrator's call. It returns false for any other subject.
func ReadAdminSubject(ns events.Namespace, subject string) (AdminCaller, bool) {
	if rest, ok := strings.CutPrefix(subject, AdminSubject(ns, "")); ok {
		pipeline, caller, _ := strings.Cut(rest, ".")
		user, forTeam := strings.CutSuffix(caller, teamSuffix)
		return AdminCaller{Pipeline: pipeline, User: events.Unescape(user), ForTeam: forTeam}, pipeline != ""
	}
	if rest, ok := strings.CutPrefix(subject, PipelinesSubject(ns)+"."); ok {
		return AdminCaller{only: strings.Split(rest, ".")}, true
	}
	return AdminCaller{}, subject == PipelinesSubject(ns)
}

// renamed is a service import that changes the subject: the user publishes to called, and gavel's account receives it on heard.
type renamed struct{ called, heard string }

func (u *User) adminCalls(ns events.Namespace) (calls []renamed) {
	if !u.has(Admin) {
		return nil
	}
	list := renamed{PipelinesSubject(ns), PipelinesSubject(ns)}
	caller := events.Escape(u.Name)
	if u.Pipelines != nil {
		list.heard += "." + strings.Join(u.pipelineTokens(), ".")
		caller += teamSuffix
	}
	calls = append(calls, list)
	for _, pipeline := range u.pipelineTokens() {
		subject := AdminSubject(ns, pipeline)
		calls = append(calls, renamed{subject, subject + "." + caller})
	}
	return calls
}

// erasures returns the subjects on which an administrator asks to erase a review. Each ends in the administrator's name.
func (u *User) erasures(ns events.Namespace) (subjects []string) {
	if !u.has(Admin) {
		return nil
	}
	for _, pipeline := range u.pipelineTokens() {
		for _, name := range slices.Compact([]string{u.speaker(), events.Fold(u.speaker())}) {
			subjects = append(subjects, ns.String()+".erase."+pipeline+"."+events.Escape(name))
		}
	}
	return subjects
}

// writeAdminImports writes nothing for a user who is not an administrator.
func (u *User) writeAdminImports(t *text, ns events.Namespace) {
	for _, call := range u.adminCalls(ns) {
		t.line(3, "{service: {account: %s, subject: %q}, to: %q}", Account, call.heard, call.called)
	}
	for _, subject := range u.erasures(ns) {
		t.line(3, "{service: {account: %s, subject: %q}}", Account, subject)
	}
}

// writeAdminExports exports the calls to the administrators' accounts only.
func (a Accounts) writeAdminExports(t *text) {
	accounts := a.accountsOf(func(u User) bool { return u.has(Admin) })
	if accounts == "" {
		return
	}
	for _, subject := range append(AdminFilters(a.Namespace), a.Namespace.String()+".erase.*.*") {
		t.line(3, "{service: %q, accounts: %s}", subject, accounts)
	}
}
