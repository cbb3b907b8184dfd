package consumer

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/access"
	"github.com/gavel/gavel/internal/lib/parallel"
)

// serveAdmin answers an Admin's calls until stop is called. One of the workers gets each call.
func (w *Worker) serveAdmin(ctx context.Context) (stop func(), err error) {
	const atOnce, waiting = 8, 256
	calls := make(chan *nats.Msg, waiting)
	ctx, cancel := context.WithCancel(ctx)
	var subscriptions []*nats.Subscription
	var answering sync.WaitGroup
	stop = func() {
		for _, subscription := range subscriptions {
			_ = subscription.Unsubscribe()
		}
		cancel()
		answering.Wait()
	}
	for _, subject := range access.AdminFilters(w.store.NS) {
		subscription, err := w.store.JS.Conn().ChanQueueSubscribe(subject, "workers", calls)
		if err != nil {
			stop()
			return nil, err
		}
		subscriptions = append(subscriptions, subscription)
	}
	for range atOnce {
		answering.Go(func() {
			for {
				msg, err := parallel.Receive(ctx, calls)
				if err != nil {
					return
				}
				w.answerAdmin(ctx, msg)
			}
		})
	}
	return stop, nil
}

func (w *Worker) answerAdmin(ctx context.Context, msg *nats.Msg) {
	// A push consumer could be pointed at this subject. Its messages keep their original subjects, so this check rejects them.
	caller, ok := access.ReadAdminSubject(w.store.NS, msg.Subject)
	if !ok {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, adminTimeout)
	defer cancel()
	var versions []PipelineVersion
	request, err := readAdminRequest(msg.Data)
	if err == nil {
		versions, err = w.administer(ctx, caller, request)
	}
	var reply adminReply
	switch _, refused := errors.AsType[*events.Refusal](err); {
	case refused:
		reply.Refusal = events.AsRefusal(err)
	case err != nil:
		reply.Failure = err.Error()
	default:
		reply = firstThatFit(versions[min(max(request.Skip, 0), len(versions)):])
	}
	body, _ := json.Marshal(reply) // cannot fail: the settings were read from JSON
	_ = msg.Respond(body)          // if the reply is lost, the caller reports a timeout
}

func readAdminRequest(body []byte) (request adminRequest, err error) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&request)
	if _, badValue := errors.AsType[*events.Refusal](err); err != nil && !badValue {
		err = events.Invalid.Errorf("the worker cannot read the call (%.200v); use the same release of gavel as the service", err)
	}
	return request, err
}

func (w *Worker) administer(ctx context.Context, caller access.AdminCaller, request adminRequest) ([]PipelineVersion, error) {
	reader := &Reader{store: w.store}
	if caller.Pipeline == "" {
		all, err := reader.AllSettings(ctx)
		return slices.DeleteFunc(all, func(v PipelineVersion) bool { return !caller.Lists(v.Name) }), err
	}
	request.By = cmp.Or(caller.User, request.By, "anonymous")
	request.ForTeam = request.ForTeam || caller.ForTeam
	var version PipelineVersion
	var err error
	switch {
	case request.Action == actionHistory:
		return reader.SettingsHistory(ctx, caller.Pipeline)
	case request.Action == actionGet:
		version, err = reader.Settings(ctx, caller.Pipeline)
	case request.Action == actionSet && request.Settings != nil, request.Action == actionDelete && request.Settings == nil:
		version, err = w.edit(ctx, caller.Pipeline, request)
	default:
		err = events.Invalid.Errorf("the action is %.40q; it must be get, history, set with settings, or delete without", request.Action)
	}
	return []PipelineVersion{version}, err
}

// firstThatFit returns a reply with as many versions as fit in one message. It includes the first even if that is too large.
func firstThatFit(versions []PipelineVersion) adminReply {
	size := 0
	for i, version := range versions {
		body, _ := json.Marshal(version) // cannot fail: the version was read from JSON
		size += len(body)
		if i > 0 && size > events.MaxEventBytes {
			return adminReply{Versions: versions[:i], More: true}
		}
	}
	return adminReply{Versions: versions}
}
