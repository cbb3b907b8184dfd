package access

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Account is the name of the NATS account that holds gavel's streams.
const Account = "GAVEL"

// Accounts lists the users who may use one installation.
type Accounts struct {
	Namespace events.Namespace
	// Users must have passed Check.
	Users []User
}

// Config returns the accounts block of a NATS configuration file. It holds no
// secret: a user without an NKey gets the password in $GAVEL_PASSWORD_<NAME>.
func (a Accounts) Config() string {
	return a.render(func(u *User) string { return "$GAVEL_PASSWORD_" + u.label() })
}

// SecretConfig is like Config, with the users' own passwords in it.
func (a Accounts) SecretConfig() string {
	return a.render(func(u *User) string { return strconv.Quote(u.Password) })
}

type text struct{ strings.Builder }

func (t *text) line(depth int, format string, args ...any) {
	t.WriteString(strings.Repeat("  ", depth) + fmt.Sprintf(format, args...) + "\n")
}

func (a Accounts) render(password func(*User) string) string {
	login := func(u *User) string {
		if u.NKey != "" {
			return "nkey: " + u.NKey
		}
		return fmt.Sprintf("user: %q, password: %s", u.Name, password(u))
	}
	var t text
	t.line(0, "accounts {")
	t.line(1, "%s {", Account)
	t.line(2, "jetstream: enabled")
	t.line(2, "users: [")
	for _, u := range a.Users {
		if u.has(Worker) {
			t.line(3, "{%s}", login(&u))
		}
	}
	t.line(2, "]")
	t.line(2, "exports: [")
	importers := a.accountsOf(func(u User) bool { return !u.has(Worker) })
	if importers != "" {
		t.line(3, `{service: "%s.in.>", accounts: %s}`, a.Namespace, importers)
		t.line(3, `{service: "%s.sync.*", accounts: %s}`, a.Namespace, importers)
		t.line(3, `{service: "%s>", response_type: stream, accounts: %s}`, api, importers)
		t.line(3, `{stream: "%s.receipt.>", accounts: %s}`, a.Namespace, importers)
		t.line(3, `{stream: "%s.reply.>", accounts: %s}`, a.Namespace, importers)
	}
	a.writeAdminExports(&t)
	t.line(2, "]")
	a.writeRelayed(&t)
	t.line(1, "}")
	for _, u := range a.Users {
		if !u.has(Worker) {
			a.writeAccount(&t, &u, login(&u))
		}
	}
	t.line(0, "}")
	return t.String()
}

func (u *User) account() string { return Account + "_" + u.label() }

// accountsOf lists the accounts of the users who pass the test. It returns "" if none does.
func (a Accounts) accountsOf(test func(User) bool) string {
	users := lists.Filter(a.Users, test)
	if users == nil {
		return ""
	}
	return list(lists.Map(users, func(u User) string { return u.account() }))
}

// writeRelayed imports each reader's calls into gavel's account for the gateway, under a prefix that names the reader.
// They are stream imports, not service imports, so that the gateway can have JetStream reply to the reader directly.
func (a Accounts) writeRelayed(t *text) {
	t.line(2, "imports: [")
	for _, u := range a.Users {
		if u.has(Worker) {
			continue
		}
		g := u.grants(a.Namespace)
		for _, subject := range g.relayed {
			t.line(3, "{stream: {account: %s, subject: %q}, prefix: %q}", u.account(), subject, g.reader.CallPrefix(a.Namespace))
		}
	}
	t.line(2, "]")
}

// writeAccount writes one user's account. It includes permissions, so that the server reports a forbidden message instead of dropping it.
func (a Accounts) writeAccount(t *text, u *User, login string) {
	g := u.grants(a.Namespace)
	// Some of these subjects are allowed but not imported. A call to one fails at once with no responders, whereas a denied call would time out.
	allowed := slices.Concat(g.sends, u.erasures(a.Namespace), []string{api + ">", AdminSubject(a.Namespace, "*"), PipelinesSubject(a.Namespace)})
	if g.relayed != nil {
		allowed = append(allowed, domainAPI, acks)
	}
	if u.has(Auditor) {
		allowed = append(allowed, a.Namespace.String()+".sync.*")
	}
	t.line(1, "%s {", u.account())
	t.line(2, "users: [{")
	t.line(3, "%s", login)
	t.line(3, "permissions {")
	t.line(4, "publish: %s", list(allowed))
	t.line(4, "subscribe: %s", list(slices.Concat(g.receipts, []string{"_INBOX.>"})))
	t.line(3, "}")
	t.line(2, "}]")
	if g.relayed != nil {
		t.line(2, `mappings: {%q: "%s>"}`, domainAPI, api)
	}
	t.line(2, "imports: [")
	for _, subject := range slices.Concat(g.sends, g.direct) {
		t.line(3, "{service: {account: %s, subject: %q}}", Account, subject)
	}
	u.writeAdminImports(t, a.Namespace)
	for _, subject := range g.receipts {
		t.line(3, "{stream: {account: %s, subject: %q}}", Account, subject)
	}
	if g.relayed != nil {
		t.line(3, `{stream: {account: %s, subject: "%s.>"}, to: "_INBOX.>"}`, Account, g.reader.ReplyPrefix(a.Namespace))
	}
	t.line(2, "]")
	t.line(2, "exports: [")
	for _, subject := range g.relayed {
		t.line(3, "{stream: %q, accounts: [%s]}", subject, Account)
	}
	t.line(2, "]")
	t.line(1, "}")
}

func list(items []string) string {
	quoted := lists.Map(items, strconv.Quote)
	return "[" + strings.Join(quoted, ", ") + "]"
}
