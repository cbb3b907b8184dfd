package comment

import (
	"context"
	"net/http"
	"strings"
)

type account struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
	Type  string `json:"type"`
}

// note is a comment as either server lists it. GitHub calls its author the user.
type note struct {
	ID     int64   `json:"id"`
	Body   string  `json:"body"`
	User   account `json:"user"`
	Author account `json:"author"`
}

const gitHubApp = "Bot"

// identify looks up the token's account. It is needed to recognise gavel's own comments, because anyone can copy their marker.
func (r *Request) identify(ctx context.Context) error {
	if r.self != nil {
		return nil
	}
	var self account
	err := r.call(ctx, http.MethodGet, r.api+"/user", nil, &self)
	// A workflow's token belongs to a GitHub app, which may not call /user. An app can get its own name only through GraphQL.
	if !r.gitLab && hasStatus(err, http.StatusForbidden) {
		self.Type = gitHubApp
		self.Login, err = r.gitHubAppName(ctx)
	}
	if err == nil {
		r.self = &self
	}
	return err
}

// wrote reports whether a comment is by this account. If this is an app whose name is unknown, any app's comment counts.
func (a *account) wrote(n note) bool {
	if a.ID != 0 {
		return n.User.ID == a.ID || n.Author.ID == a.ID
	}
	sameName := strings.TrimSuffix(n.User.Login, "[bot]") == strings.TrimSuffix(a.Login, "[bot]")
	return a.Type == gitHubApp && n.User.Type == gitHubApp && (a.Login == "" || sameName)
}
