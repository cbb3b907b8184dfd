package httpapi

import (
	"context"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/lib/lists"
)

// credential is a token. A call keeps its credential even if the token is replaced meanwhile.
type credential struct {
	config.Token
	// valid ends when the token is changed or removed, and with it the token's waits and streams.
	valid  context.Context
	revoke context.CancelFunc
}

type tokens struct {
	mu sync.RWMutex
	// byHash is keyed by a hash of the secret, so that a lookup's timing reveals nothing about any secret.
	byHash map[string]*credential
}

// SetTokens replaces the tokens. With none, the API is open to all.
func (a *API) SetTokens(list []config.Token) {
	t := &a.tokens
	t.mu.Lock()
	defer t.mu.Unlock()
	next := map[string]*credential{}
	if len(list) == 0 {
		// Every caller then gets the entry under the empty key, which is no secret's hash.
		next[""] = t.keepOrAdd("", config.Token{Access: lists.Map(config.Accesses(), func(access config.Access) string { return string(access) })})
	}
	for _, token := range list {
		next[token.Hash()] = t.keepOrAdd(token.Hash(), token)
	}
	for hash, old := range t.byHash {
		if next[hash] != old {
			old.revoke()
		}
	}
	t.byHash = next
}

func (t *tokens) keepOrAdd(hash string, token config.Token) *credential {
	if old := t.byHash[hash]; old != nil && reflect.DeepEqual(old.Token, token) {
		return old
	}
	valid, revoke := context.WithCancel(context.Background())
	return &credential{token, valid, revoke}
}

func (t *tokens) identify(r *http.Request) (*credential, error) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if open := t.byHash[""]; open != nil {
		return open, nil
	}
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil, problemf(http.StatusUnauthorized, "unauthorized", "this service needs a token; send the header Authorization: Bearer TOKEN")
	}
	given := config.Token{Token: secret}
	token := t.byHash[given.Hash()]
	if token == nil {
		return nil, problemf(http.StatusUnauthorized, "unauthorized", "the token is not one of those under http.tokens in the config file")
	}
	return token, nil
}
