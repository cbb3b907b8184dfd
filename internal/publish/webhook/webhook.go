// Package webhook posts events as CloudEvents, signed to the Standard Webhooks specification.
package webhook

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cloudevents/sdk-go/v2/binding/format"
	"github.com/cloudevents/sdk-go/v2/binding/utils"
	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"go.opentelemetry.io/otel/propagation"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/publish"
)

// TypeTest is the type of a test event. It is not a decision, so that a test cannot start a deployment.
const TypeTest = "gavel.test.v1"

const makeSecret = `make one with: echo "whsec_$(openssl rand -base64 32)"`

// Destination is one receiver.
type Destination struct {
	url     *url.URL
	signers []*standard.Webhook
	secrets publish.Secrets
	client  *http.Client
}

// New returns the receiver at a URL. secret is "whsec_" and base64. For rotation it may hold
// several with spaces between them, and each then signs. If it is empty, nothing is signed.
func New(address, secret string) (*Destination, error) {
	parsed, err := publish.ParseHTTPURL(address)
	if err != nil {
		return nil, fmt.Errorf("url %w", err)
	}
	d := &Destination{url: parsed, secrets: publish.URLSecrets(parsed), client: publish.NewHTTPClient()}
	for key := range strings.FieldsSeq(secret) {
		signer, err := standard.NewWebhook(key)
		if err != nil {
			return nil, errors.New("secret must be whsec_ and base64; " + makeSecret)
		}
		d.signers = append(d.signers, signer)
		d.secrets = append(d.secrets, key, strings.TrimPrefix(key, "whsec_"))
	}
	return d, nil
}

// CheckSecretLength reports a secret that is shorter than the specification allows. New takes it all the same.
func CheckSecretLength(secret string) error {
	const leastBytes = 24
	for key := range strings.FieldsSeq(secret) {
		decoded, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(key, "whsec_"))
		if err == nil && len(decoded) < leastBytes {
			return fmt.Errorf("a secret is shorter than %d bytes, so signatures may be forged; %s", leastBytes, makeSecret)
		}
	}
	return nil
}

// Deliver posts each event as it is stored.
func (d *Destination) Deliver(ctx context.Context, group []publish.Message) error {
	for _, message := range group {
		if err := d.post(ctx, message.Event.ID, message.Body); err != nil {
			return d.secrets.Hide(err)
		}
	}
	return nil
}

// Test posts a signed event of the type TypeTest.
func (d *Destination) Test(ctx context.Context) error {
	event := events.Event{
		ID: "test-" + rand.Text(), Source: "gavel", Type: TypeTest, Subject: "test", Time: time.Now(),
		Data: json.RawMessage(`{"message":"This is a test from gavel publishers test."}`),
	}
	body, err := event.MarshalJSON()
	if err != nil {
		return err
	}
	return d.secrets.Hide(d.post(ctx, event.ID, body))
}

// Close drops idle connections.
func (d *Destination) Close() error {
	d.client.CloseIdleConnections()
	return nil
}

// request writes the event in structured mode, through the CloudEvents SDK. The stored bytes go out unchanged, because signatures are over them.
func (d *Destination) request(ctx context.Context, eventID string, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.url.String(), nil)
	if err != nil {
		return nil, err
	}
	if err := cehttp.WriteRequest(ctx, utils.NewStructuredMessage(format.JSON, bytes.NewReader(body)), request); err != nil {
		return nil, err
	}
	propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(request.Header))
	return request, d.sign(request.Header, webhookID(eventID), body)
}

func (d *Destination) sign(header http.Header, id string, body []byte) error {
	now := time.Now()
	header.Set(standard.HeaderWebhookID, id)
	header.Set(standard.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	var signatures []string
	for _, signer := range d.signers {
		signature, err := signer.Sign(id, now, body)
		if err != nil {
			return err
		}
		signatures = append(signatures, signature)
	}
	if len(signatures) > 0 {
		header.Set(standard.HeaderWebhookSignature, strings.Join(signatures, " "))
	}
	return nil
}

func (d *Destination) post(ctx context.Context, eventID string, body []byte) error {
	request, err := d.request(ctx, eventID, body)
	if err != nil {
		return err
	}
	reply, err := publish.Do(d.client, request)
	if err != nil || reply.OK() {
		return err
	}
	failure := &publish.Failure{Reason: fmt.Sprintf("%s answered %s", d.url.Host, reply), Permanent: refusesEvent(reply.Status), RetryAfter: reply.RetryAfter}
	switch {
	case reply.Status/100 == 3:
		failure.Reason += "; redirects are not followed, so configure the final URL"
	case reply.Status == http.StatusGone:
		// The specification asks for the endpoint to be disabled. Its events must still not be lost.
		failure.Reason += "; it is asked only once an hour until the publisher is retried, changed or removed"
		failure.RetryAfter = time.Hour
	}
	return failure
}

// webhookID returns the event's id, or a hash of it if the id is unsafe in a header or has a dot. The specification
// uses dots to separate the parts that it signs.
func webhookID(eventID string) string {
	if events.Escape(eventID) == eventID {
		return eventID
	}
	sum := sha256.Sum256([]byte(eventID))
	return "msg_" + hex.EncodeToString(sum[:16])
}

// refusesEvent reports whether a status means that this event is at fault. It is false for statuses that suggest that
// the receiver is busy, gone, being deployed, or using another secret.
func refusesEvent(status int) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusProxyAuthRequired,
		http.StatusRequestTimeout, http.StatusGone, http.StatusMisdirectedRequest, http.StatusLocked, http.StatusTooEarly, http.StatusTooManyRequests:
		return false
	}
	return status/100 == 4
}
