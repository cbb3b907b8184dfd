package access

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Account is where gavel's streams are.
const Account = "GAVEL"

// Accounts is who may use one installation.
type Accounts struct {
	Namespace events.Namespace
	// Users must have passed Check.
	Users []User
	// Durables name the publishers' consumers. A reader chooses its consumer's name, and must not choose these.
	Durables []string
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
	importers := a.importers()
	if importers != "" {
		t.line(3, `{service: "%s.in.>", accounts: %s}`, a.Namespace, importers)
		t.line(3, `{service: "%s.sync.*", accounts: %s}`, a.Namespace, importers)
		t.line(3, `{service: "%s>", response_type: stream, accounts: %s}`, api, importers)
		t.line(3, `{stream: "%s.receipt.>", accounts: %s}`, a.Namespace, importers)
	}
	t.line(2, "]")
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

func (a Accounts) importers() string {
	var names []string
	for _, u := range a.Users {
		if !u.has(Worker) {
			names = append(names, u.account())
		}
	}
	if names == nil {
		return ""
	}
	return list(names)
}

// writeAccount gives permissions too, so that the server names what it refuses, and does not just drop it.
func (a Accounts) writeAccount(t *text, u *User, login string) {
	g := u.grants(a.Namespace)
	// A call that is not imported fails at once, where one that is denied would time out.
	allowed, denied := slices.Concat(g.sends, []string{api + ">"}), []string(nil)
	if u.has(Auditor) {
		allowed = append(allowed, a.Namespace.String()+".sync.*")
	}
	for _, durable := range a.Durables {
		denied = append(denied, api+"CONSUMER.*.*."+durable, api+"CONSUMER.*.*."+durable+".>", api+"CONSUMER.MSG.NEXT.*."+durable)
	}
	t.line(1, "%s {", u.account())
	t.line(2, "users: [{")
	t.line(3, "%s", login)
	t.line(3, "permissions {")
	t.line(4, "publish {")
	t.line(5, "allow: %s", list(allowed))
	if g.reads != nil && denied != nil {
		t.line(5, "deny: %s", list(denied))
	}
	t.line(4, "}")
	t.line(4, "subscribe: %s", list(slices.Concat(g.receipts, []string{"_INBOX.>"})))
	t.line(3, "}")
	t.line(2, "}]")
	t.line(2, "imports: [")
	for _, subject := range slices.Concat(g.sends, g.reads) {
		t.line(3, "{service: {account: %s, subject: %q}}", Account, subject)
	}
	for _, subject := range g.receipts {
		t.line(3, "{stream: {account: %s, subject: %q}}", Account, subject)
	}
	t.line(2, "]")
	t.line(1, "}")
}

func list(items []string) string {
	quoted := lists.Map(items, strconv.Quote)
	return "[" + strings.Join(quoted, ", ") + "]"
}
