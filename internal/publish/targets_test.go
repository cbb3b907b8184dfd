package publish_test

import (
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/publish/blob"
	"github.com/gavel/gavel/internal/publish/publishtest"
	"github.com/gavel/gavel/internal/publish/slack"
	"github.com/gavel/gavel/internal/publish/slack/slacktest"
	"github.com/gavel/gavel/internal/publish/sql"
	"github.com/gavel/gavel/internal/publish/webhook"
)

// target is a destination with the means to look behind it and to break it.
type target struct {
	publish.Destination
	// reviews lists the id of each decision that has arrived, once for each copy.
	reviews func() []string
	setDown func(bool)
	// stores says that a repeat leaves no second copy, and verbatim that ids arrive unchanged.
	stores, verbatim bool
	// denied, if there are credentials, returns a destination that the server turns away, and its secrets.
	denied func() (publish.Destination, []string)
}

// A new kind of destination needs a row here.
var targets = map[string]func(*testing.T) target{
	"slack webhook": func(t *testing.T) target { return slackTarget(t, false) },
	"slack bot":     func(t *testing.T) target { return slackTarget(t, true) },
	"webhook":       webhookTarget,
	"folder":        folderTarget,
	"s3":            s3Target,
	"sqlite":        sqliteTarget,
	"postgres":      postgresTarget,
}

var reviewInSlack = regexp.MustCompile(`review-[0-9]+`)

func slackTarget(t *testing.T, bot bool) target {
	server := slacktest.New(t, 0)
	hook, link := publishtest.Through(t, server.WebhookURL)
	options, secret := config.Slack{WebhookURL: hook}, filepath.Base(slacktest.WebhookPath)
	if bot {
		options.WebhookURL, options.APIURL = "", "http://"+link.Host+"/api"
		options.Token, options.Channel, secret = slacktest.Token, slacktest.Channel, slacktest.Token
	}
	return target{
		Destination: get(slack.New(options, "", slack.NewPacer(0)))(t), setDown: link.SetDown,
		reviews: func() (ids []string) {
			for _, message := range server.Messages() {
				ids = append(ids, reviewInSlack.FindAllString(message.String(), -1)...)
			}
			return ids
		},
		denied: func() (publish.Destination, []string) {
			server.Fail(func(slacktest.Message) *slacktest.Fault {
				return &slacktest.Fault{Status: http.StatusForbidden, Word: "a proxy forbids " + secret}
			})
			return get(slack.New(options, "", slack.NewPacer(0)))(t), []string{secret}
		},
	}
}

func webhookTarget(t *testing.T) target {
	hook := publishtest.NewHook(t)
	address, link := publishtest.Through(t, hook.URL)
	return target{
		Destination: get(webhook.New(address, publishtest.HookSecret))(t), setDown: link.SetDown, verbatim: true,
		reviews: func() (ids []string) {
			for _, call := range hook.Accepted() {
				if call.Event.Type() == "gavel.decision.v1" {
					ids = append(ids, call.Event.Subject())
				}
			}
			return ids
		},
		denied: func() (publish.Destination, []string) {
			hook.Refuse(func(w http.ResponseWriter, _ publishtest.Call) bool {
				http.Error(w, address+" expects "+publishtest.HookSecret, http.StatusForbidden)
				return true
			})
			return get(webhook.New(address, publishtest.HookSecret))(t), []string{"credential-in-the-url", publishtest.HookSecret[6:]}
		},
	}
}

func folderTarget(t *testing.T) target {
	folder, setDown := publishtest.Folder(t, "ci")
	return target{
		Destination: get(blob.New(config.Blob{URL: "file:" + folder}))(t), setDown: setDown, stores: true, verbatim: true,
		reviews: func() []string { return publishtest.ReviewsInFiles(t, publishtest.Files(t, folder)) },
	}
}

func s3Target(t *testing.T) target {
	bucket := publishtest.S3(t)
	link := publishtest.NewLink(t, bucket.Host)
	options := config.Blob{URL: bucket.URL, Endpoint: "http://" + link.Host, AccessKeyID: bucket.AccessKeyID, SecretAccessKey: bucket.SecretAccessKey}
	return target{
		Destination: get(blob.New(options))(t), setDown: link.SetDown, stores: true, verbatim: true,
		reviews: func() []string { return publishtest.ReviewsInFiles(t, bucket.Objects(t)) },
		denied: func() (publish.Destination, []string) {
			options.SecretAccessKey = "not-the-secret-key"
			return get(blob.New(options))(t), []string{options.SecretAccessKey}
		},
	}
}

func sqliteTarget(t *testing.T) target {
	address, db, setDown := publishtest.SQLite(t)
	return target{
		Destination: get(sql.New(address))(t), setDown: setDown, stores: true, verbatim: true,
		reviews: func() []string { return publishtest.ReviewsInTable(t, db) },
	}
}

func postgresTarget(t *testing.T) target {
	direct, db := publishtest.Postgres(t)
	address, link := publishtest.Through(t, direct.String())
	return target{
		Destination: get(sql.New(address))(t), setDown: link.SetDown, stores: true, verbatim: true,
		reviews: func() []string { return publishtest.ReviewsInTable(t, db) },
		denied: func() (publish.Destination, []string) {
			direct.User = url.UserPassword(direct.User.Username(), "not-the-password")
			return get(sql.New(direct.String()))(t), []string{"not-the-password"}
		},
	}
}
