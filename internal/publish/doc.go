// Package publish carries the events that gavel writes to Slack, webhooks and storage.
//
// Each publisher has a durable consumer of its own on each stream that it reads, so an outage at one destination delays
// no other. An event is acknowledged only once it is delivered or parked (set aside because the destination refused
// it). A Destination makes one attempt; retrying, parking, status and telemetry are written once, here.
//
// All state is in JetStream, so a Registry in any process can report on a
// publisher and ask for its parked events to be sent again.
package publish
