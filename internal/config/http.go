package config

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// HTTP sets up the HTTP API and the console.
type HTTP struct {
	// PublicURL is where people reach the console, such as `https://gavel.example.com`. Slack messages link to it.
	PublicURL string `yaml:"public_url"`
	// AllowedHosts are the names by which the API may be called, besides `localhost`, IP addresses and the host of `public_url`.
	AllowedHosts Names `yaml:"allowed_hosts"`
	// Tokens are the bearer tokens. With none, the API listens only on loopback, where it is open to all.
	Tokens []Token `yaml:"tokens"`
}

// Access is something that a token may do.
type Access string

// The kinds of access. None implies another.
const (
	Read     Access = "read"
	Write    Access = "write"
	Override Access = "override"
	Admin    Access = "admin"
)

// Accesses lists the kinds of access.
func Accesses() []Access { return []Access{Read, Write, Override, Admin} }

// Token is one credential for the HTTP API.
type Token struct {
	// Name tells the tokens apart in errors and in the console.
	Name string `yaml:"name"`
	// Token is the secret, of at least 16 characters. Give it as `${NAME}`.
	Token string `yaml:"token"`
	// SHA256 is the secret's hash in hexadecimal, in place of `token`. With it, a reload can add a token and the file holds no secret.
	SHA256 string `yaml:"sha256"`
	// Access lists any of `read`, `write` (send events), `override` (overrule a gate, dismiss a finding) and `admin` (change a pipeline's settings, erase a review).
	Access Names `yaml:"access"`
	// Pipelines are those that it may use. The default is all.
	Pipelines Names `yaml:"pipelines"`
	// Sender, if set, is the only judge or role as which it may write, or `pipeline`.
	Sender string `yaml:"sender"`
	// Person, if set, is the only name in which it may answer, override, dismiss, erase and change settings.
	Person string `yaml:"person"`
}

// Grants reports whether the token's entry lists an access.
func (t *Token) Grants(access Access) bool {
	return slices.ContainsFunc(t.Access, func(word string) bool { return Access(events.Fold(word)) == access })
}

// Secret is the token without the line break that a secret file may have left on it.
func (t *Token) Secret() string { return strings.TrimSpace(t.Token) }

// Hash returns the SHA-256 of the secret, in lower-case hexadecimal.
func (t *Token) Hash() string {
	if t.SHA256 != "" {
		return events.Fold(t.SHA256)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(t.Secret())))
}

var hexSHA256 = regexp.MustCompile(`^[0-9a-f]{64}$`)

func (h *HTTP) check() error {
	if u, err := url.Parse(h.PublicURL); h.PublicURL != "" &&
		(err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "") {
		return At(errors.New("expected a URL such as https://gavel.example.com, with no password, query or fragment"), "public_url")
	}
	return cmp.Or(At(checkNames(h.AllowedHosts, checkHost), "allowed_hosts"), At(checkList(h.Tokens, (*Token).check), "tokens"))
}

func checkHost(host string) error {
	if host == "" || strings.ContainsAny(host, ":/* ") {
		return fmt.Errorf("%.80q is not a host name; give one such as gavel.internal, with no scheme, port or wildcard", host)
	}
	return nil
}

func (t *Token) check(earlier []Token) error {
	const shortestSecret = 16
	switch secret := t.Secret(); {
	case t.Name == "":
		return errors.New("the token has no name; give it one, such as ci")
	case t.SHA256 != "" && secret != "":
		return errors.New("give token or sha256, not both")
	case t.SHA256 != "" && (!hexSHA256.MatchString(t.Hash()) || t.Hash() == new(Token).Hash()):
		return At(errors.New("expected the 64 hexadecimal digits that `printf %s \"$TOKEN\" | sha256sum` prints, for a token that is not empty"), "sha256")
	case t.SHA256 == "" && (len(secret) < shortestSecret || strings.ContainsFunc(secret, func(c rune) bool { return c <= ' ' || c > '~' })):
		return At(fmt.Errorf("a token needs at least %d ASCII characters and no spaces; make one with `openssl rand -hex 24`", shortestSecret), "token")
	case len(t.Access) == 0:
		return errors.New("the token has no access; give it read, write, override or admin")
	case t.Pipelines != nil && len(t.Pipelines) == 0:
		return At(errors.New("the list is empty; name the pipelines, or leave the key out for all"), "pipelines")
	case events.AuthorityName(events.Fold(t.Sender)) != "":
		return At(errors.New("to let a person override, set person to their name and add override to the access"), "sender")
	case t.Sender != "" && t.Grants(Override):
		return At(errors.New("a token that is bound to a sender cannot override; give the person a token of their own"), "access")
	case t.Sender != "" && t.Grants(Admin):
		return At(errors.New("a token that is bound to a sender cannot change settings; give the administrator a token of their own"), "access")
	case t.Sender != "" && !t.Grants(Write):
		return At(errors.New("only a token that writes has a sender; add write to its access"), "sender")
	case len(t.Sender) > events.MaxNameBytes || len(t.Person) > events.MaxNameBytes:
		return fmt.Errorf("the limit for a sender's or a person's name is %d bytes", events.MaxNameBytes)
	}
	for _, word := range t.Access {
		if !slices.Contains(Accesses(), Access(events.Fold(word))) {
			return At(fmt.Errorf("there is no access %.40q; choose from read, write, override and admin", word), "access")
		}
	}
	for _, other := range earlier {
		if other.Name == t.Name {
			return At(fmt.Errorf("%q names an earlier token too; give each its own name", t.Name), "name")
		}
		if other.Hash() == t.Hash() {
			return At(fmt.Errorf("%q has the same secret; give each token its own", other.Name), "token")
		}
	}
	return At(cmp.Or(lists.Map(t.Pipelines, events.CheckPipeline)...), "pipelines")
}
