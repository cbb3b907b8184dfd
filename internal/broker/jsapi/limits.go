package jsapi

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// The server's codes for a call that a limit refuses.
const (
	tooManyConsumers  jetstream.ErrorCode = 10026
	tooManyStreams    jetstream.ErrorCode = 10027
	tooLittleStorage  jetstream.ErrorCode = 10047
	sizeRequired      jetstream.ErrorCode = 10113
	tierMissing       jetstream.ErrorCode = 10120
	tooManyAckPending jetstream.ErrorCode = 10121
	sizeTooLarge      jetstream.ErrorCode = 10122
)

var remedies = map[jetstream.ErrorCode]string{
	tooManyConsumers: "raise max_consumers for the account or the stream; the log needs one for each partition and a few more, and each waiting client needs one",
	tooManyStreams:   "raise the account's max_streams; gavel needs 4 streams, and a fifth for publishers",
	tooLittleStorage: "lower storage.max_bytes in gavel's configuration, or raise the account's max_file or the server's max_file_store",
	sizeRequired:     "the account has max_bytes_required; set storage.max_bytes in gavel's configuration",
	tierMissing:      "the account has no limits for this number of replicas; change storage.replicas",
	sizeTooLarge:     "lower storage.max_bytes in gavel's configuration, or raise the account's disk_max_stream_bytes",
}

// Code returns the server's code for an error, or 0 if the error is not the server's.
func Code(err error) jetstream.ErrorCode {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return api.ErrorCode
	}
	return 0
}

// IsFull reports whether a write failed because a stream, the account or the server is at its storage limit.
func IsFull(err error) bool {
	const accountLimit, serverLimit = 10002, 10023
	return Code(err) == accountLimit || Code(err) == serverLimit || notStored(err, "maximum")
}

// IsDiskFull reports whether a write failed because the server's disk has no room.
func IsDiskFull(err error) bool { return notStored(err, "no space") }

// notStored reports whether a write failed with cause in its text. The server uses one code for all storage failures, so only the text differs.
func notStored(err error, cause string) bool {
	const storeFailed = 10077
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && api.ErrorCode == storeFailed && strings.Contains(api.Description, cause)
}

// NameLimit adds the limit's name and the remedy to an error that a limit has caused. It returns any other error as it is.
func NameLimit(err error) error {
	if remedy, ok := remedies[Code(err)]; ok {
		return fmt.Errorf("%w; %s", err, remedy)
	}
	return err
}

// PutConsumer creates or updates a consumer, with its MaxAckPending lowered to what the server allows.
func PutConsumer(ctx context.Context, js jetstream.JetStream, stream string, config jetstream.ConsumerConfig) error {
	// The server, the account and the stream may each have a limit. The server's cannot be looked up, so read it from the end of the error's text.
	for {
		_, err := js.CreateOrUpdateConsumer(ctx, stream, config)
		if Code(err) != tooManyAckPending {
			return NameLimit(err)
		}
		text := err.Error()
		limit, _ := strconv.Atoi(text[strings.LastIndex(text, " ")+1:])
		if limit <= 0 || limit >= config.MaxAckPending {
			return fmt.Errorf("%w; raise max_ack_pending to %d", err, config.MaxAckPending)
		}
		config.MaxAckPending = limit
	}
}

// PullSize returns how many messages one pull may ask of a consumer, up to wanted.
func PullSize(info *jetstream.ConsumerInfo, wanted int) int {
	return within(wanted, info.Config.MaxRequestBatch)
}

// within caps a value at a limit. As in NATS, a limit of 0 or less means no limit.
func within[T int | int64](value, limit T) T {
	if limit > 0 {
		return min(value, limit)
	}
	return value
}
