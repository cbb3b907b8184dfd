package gateway

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gavel/gavel/internal/lib/lists"
)

// page is the part of a reply that a client uses to ask for the next one.
type page struct {
	Type   string `json:"type"`
	Total  int    `json:"total"`
	Offset int    `json:"offset"`
	Limit  int    `json:"limit"`
}

type consumerPage[T any] struct {
	page
	Consumers []T `json:"consumers"`
}

// list returns the consumers that the reader owns or shares, or their names.
func (g *Gateway) list(ctx context.Context, c *call) (any, error) {
	const pageSize = 256
	var asked page
	if len(c.body) > 0 && json.Unmarshal(c.body, &asked) != nil {
		return nil, badRequest(`cannot read the request; send nothing, or an offset such as {"offset":0}`)
	}
	visible, err := g.visible(ctx, c)
	if err != nil {
		return nil, err
	}
	start := min(max(asked.Offset, 0), len(visible))
	place := page{Type: "io.nats.jetstream.api.v1.consumer_list_response", Total: len(visible), Offset: start, Limit: pageSize}
	visible = visible[start:min(start+pageSize, len(visible))]
	if c.verb == consumerList {
		return consumerPage[*consumerInfo]{place, visible}, nil
	}
	place.Type = "io.nats.jetstream.api.v1.consumer_names_response"
	return consumerPage[string]{place, lists.Map(visible, func(info *consumerInfo) string { return info.Name })}, nil
}

func (g *Gateway) visible(ctx context.Context, c *call) (visible []*consumerInfo, err error) {
	for offset := 0; ; {
		listed, err := request[consumerPage[*consumerInfo]](ctx, g, consumerList+"."+c.stream, fmt.Appendf(nil, `{"offset":%d}`, offset))
		if err != nil {
			return nil, err
		}
		for _, info := range listed.Consumers {
			if c.reader.owns(info.Name) || c.reader.shares(info) {
				info.rename(GivenName(info.Name))
				visible = append(visible, info)
			}
		}
		offset += len(listed.Consumers)
		if offset >= listed.Total || len(listed.Consumers) == 0 {
			return visible, nil
		}
	}
}

// streamSummary has the stream details that a client needs to create a consumer. The counts are zeroed, because they include other teams.
type streamSummary struct {
	Type    string         `json:"type"`
	Config  jsontext.Value `json:"config"`
	Created string         `json:"created"`
	State   struct {
		Messages  zero   `json:"messages"`
		Bytes     zero   `json:"bytes"`
		Consumers zero   `json:"consumer_count"`
		First     uint64 `json:"first_seq"`
		FirstTime string `json:"first_ts"`
		Last      uint64 `json:"last_seq"`
		LastTime  string `json:"last_ts"`
	} `json:"state"`
}

// zero is a number that stays 0, whatever is decoded into it.
type zero int

func (*zero) UnmarshalJSON([]byte) error { return nil }

func (g *Gateway) streamInfo(ctx context.Context, c *call) (*streamSummary, error) {
	return request[streamSummary](ctx, g, streamInfo+"."+c.stream, nil)
}

type streamPage struct {
	page
	Streams []string `json:"streams"`
}

// streamNames lists the streams that the reader may see. Some clients call it to find which stream has a subject.
func (g *Gateway) streamNames(ctx context.Context, c *call) (*streamPage, error) {
	listed, err := request[streamPage](ctx, g, streamNames, c.body)
	if err != nil {
		return nil, err
	}
	listed.Streams = slices.DeleteFunc(listed.Streams, func(name string) bool { return !slices.Contains(c.reader.streams(g.ns), name) })
	listed.Total = listed.Offset + len(listed.Streams)
	return listed, nil
}
