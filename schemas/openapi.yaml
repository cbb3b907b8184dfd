openapi: 3.1.0
info:
  title: gavel
  version: "1"
  summary: Turns many judges' verdicts into one decision.
  description: |
    The API of `gavel serve`. Errors are RFC 9457 problem documents. A service with no tokens configured
    listens only on loopback and needs none. Replies may gain members; ignore those that you do not know.
servers:
  - url: http://127.0.0.1:8080
security:
  - token: []
  - {}
tags:
  - {name: send, description: Events into the log.}
  - {name: read, description: Reviews and their decisions.}
  - {name: operate, description: The service itself.}

paths:
  /v1/pipelines/{pipeline}/events:
    parameters: [$ref: "#/components/parameters/pipeline"]
    post:
      operationId: sendEvents
      tags: [send]
      summary: Store CloudEvents
      description: |
        Binary, structured or batch mode. The reply comes once every event is stored, and does not wait for a
        worker: an event that its review then refuses is listed under refusals. An event that no review could
        accept is a 4xx, and none of its batch is stored. Sending an event again is safe.
      parameters: [$ref: "#/components/parameters/sender"]
      requestBody:
        required: true
        content:
          application/cloudevents+json:
            schema: {$ref: "#/components/schemas/CloudEvent"}
          application/cloudevents-batch+json:
            schema: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/CloudEvent"}}
          application/json:
            schema: {type: object, description: "The data, with the attributes in `ce-` headers."}
      responses:
        "202":
          description: Stored.
          content:
            application/json:
              schema:
                type: object
                required: [sequences]
                properties:
                  sequences: {type: array, items: {type: integer}, description: Each event's place in the log.}
        default: {$ref: "#/components/responses/Problem"}

  /v1/pipelines/{pipeline}/reviews/{review}:
    parameters: &review
      - $ref: "#/components/parameters/pipeline"
      - $ref: "#/components/parameters/review"
      - $ref: "#/components/parameters/id"
    put:
      operationId: openReview
      tags: [send]
      summary: Open a review
      description: Optional. A first verdict opens a review with its pipeline's settings.
      parameters: [$ref: "#/components/parameters/idempotencyKey"]
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Opened"}
      responses: &receipt
        "202": {$ref: "#/components/responses/Receipt"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: showReview
      tags: [read]
      summary: A review's state and history
      responses:
        "200":
          description: The review.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Review"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: eraseReview
      tags: [send]
      summary: Erase a review's content for good
      description: |
        Needs the access `admin`. It answers once the content has left gavel's streams, and may be repeated.
        From then on, every route of the review answers 410 with the code `erased`.
      parameters:
        - {name: reason, in: query, required: true, description: Why. It is kept for ever., schema: {type: string, maxLength: 2000}}
        - {name: by, in: query, description: "Who erases. The default is the token's person, or else its name.", schema: {type: string}}
        - {name: attempts, in: query, description: Erase the review's other attempts too. A review that has any needs this., schema: {type: string, enum: [all]}}
        - {name: expired, in: query, description: "Accept a review that retention has removed, so that the publishers delete their copies.", schema: {type: boolean}}
      responses:
        "200":
          description: What is left of each erased attempt.
          content:
            application/json:
              schema:
                type: object
                required: [erased]
                properties:
                  erased: {type: array, items: {$ref: "#/components/schemas/Erased"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/pipelines/{pipeline}/reviews/{review}/verdicts:
    parameters: *review
    post:
      operationId: sendVerdict
      tags: [send]
      summary: Send a judge's verdict
      parameters: [$ref: "#/components/parameters/sender", $ref: "#/components/parameters/idempotencyKey"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Verdict"}
      responses: *receipt

  /v1/pipelines/{pipeline}/reviews/{review}/answers:
    parameters: *review
    post:
      operationId: sendAnswer
      tags: [send]
      summary: Answer some or all of a request's items
      parameters: [$ref: "#/components/parameters/sender", $ref: "#/components/parameters/idempotencyKey"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Answer"}
      responses: *receipt
    get:
      operationId: showAnswers
      tags: [read]
      summary: What has become of some items of a request
      parameters:
        - {name: request, in: query, required: true, schema: {type: string}}
        - {name: item, in: query, required: true, schema: {type: array, maxItems: 1000, items: {type: string}}}
      responses:
        "200":
          description: One entry for each item, in the order given.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/ItemResult"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/pipelines/{pipeline}/reviews/{review}/cancel:
    parameters: *review
    post:
      operationId: cancelReview
      tags: [send]
      summary: Cancel a review, or its follow-ups
      parameters: [$ref: "#/components/parameters/idempotencyKey"]
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {reason: {type: string}}}
      responses: *receipt

  /v1/pipelines/{pipeline}/reviews/{review}/labels:
    parameters: *review
    post:
      operationId: labelReview
      tags: [send]
      summary: Record what the right verdict turned out to be
      parameters: [$ref: "#/components/parameters/idempotencyKey"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [label], properties: {label: {type: string}, disputed: {type: boolean}}}
      responses: *receipt

  /v1/pipelines/{pipeline}/reviews/{review}/overrides:
    parameters: *review
    post:
      operationId: overrideGate
      tags: [send]
      summary: Overrule a decided review's gate
      description: Needs the access `override`. The decision stands.
      parameters: [$ref: "#/components/parameters/idempotencyKey"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [gate, reason]
              properties:
                gate: {type: string, enum: [pass, fail]}
                by: {$ref: "#/components/schemas/By"}
                reason: {type: string}
      responses: *receipt

  /v1/pipelines/{pipeline}/reviews/{review}/dismissals:
    parameters: *review
    post:
      operationId: dismissFinding
      tags: [send]
      summary: Mark a finding as not a problem, in this attempt and later ones
      description: Needs the access `override`.
      parameters: [$ref: "#/components/parameters/idempotencyKey"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [finding, reason]
              properties:
                finding: {oneOf: [$ref: "#/components/schemas/Point", {type: string, description: Its title.}]}
                by: {$ref: "#/components/schemas/By"}
                reason: {type: string}
                undo: {type: boolean}
      responses: *receipt

  /v1/pipelines/{pipeline}/reviews/{review}/decision:
    parameters: *review
    get:
      operationId: showDecision
      tags: [read]
      summary: A review's decision
      description: 404 if there is none when the wait ends. The review need not have been opened when the wait begins. 409 if a later attempt has superseded it.
      parameters:
        - {name: wait, in: query, description: How long to wait; at most `10m`., schema: {type: string, default: 0s, examples: [60s]}}
        - {name: format, in: query, schema: {type: string, enum: [json, markdown, text, sarif], default: json}}
      responses:
        "200":
          description: The decision's data, whole even if the stored event was truncated.
          headers:
            Gavel-Gate:
              description: The gate to act on, which is the latest override's if there is one.
              schema: {$ref: "#/components/schemas/Gate"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Decision"}
            application/sarif+json: {}
            text/markdown: {}
            text/plain: {}
        default: {$ref: "#/components/responses/Problem"}

  /v1/pipelines/{pipeline}/reviews/{review}/findings:
    parameters: *review
    get:
      operationId: showFindings
      tags: [read]
      summary: A review's findings, after the dismissals and restores since its decision
      responses:
        "200":
          description: Each finding that this attempt raised is in exactly one of the lists.
          content:
            application/json:
              schema:
                type: object
                required: [listed, dismissed]
                properties:
                  listed:
                    type: array
                    items:
                      allOf: [$ref: "#/components/schemas/Point"]
                      properties:
                        restored: {type: boolean, description: "The decision set it aside, and the dismissal has since been taken back."}
                  dismissed:
                    type: array
                    items:
                      type: object
                      required: [dismissal]
                      properties:
                        dismissal: {type: object, description: The data of `gavel.finding.dismissed.v1`. An undo must name its `finding`.}
                        raised: {$ref: "#/components/schemas/Point", description: What this attempt's judges said. Absent if they did not raise it.}
        default: {$ref: "#/components/responses/Problem"}

  /v1/pipelines/{pipeline}/reviews/{review}/report:
    parameters: *review
    get:
      operationId: showReport
      tags: [read]
      summary: A decision's report, as blocks of plain text
      description: For showing to people. Its wording and layout may change in any release.
      responses:
        "200":
          description: The report.
          content:
            application/json:
              schema:
                type: object
                required: [title, blocks]
                properties:
                  title: {$ref: "#/components/schemas/Line"}
                  blocks: {type: array, items: {$ref: "#/components/schemas/Block"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/pipelines/{pipeline}/decisions:
    parameters: [$ref: "#/components/parameters/pipeline"]
    get:
      operationId: streamDecisions
      tags: [read]
      summary: Follow a pipeline's decisions
      description: >-
        Server-sent events. Each has a decision as its `data`. With nothing to resume from, the stream starts now.
        A decision never changes, so a subscriber that acts on gates needs `amendments=true`.
      parameters:
        - name: amendments
          in: query
          description: >-
            Also send overrides, dismissals and the notices that an attempt is superseded or erased. Each has its type as the event's name
            (`gavel.review.overridden.v1`, `gavel.finding.dismissed.v1`, `gavel.review.superseded.v1` or `gavel.review.erased.v1`), and follows every decision
            that was stored before it. An id is then two numbers, such as `12-7`. Resuming from one number gives every amendment.
          schema: {type: boolean, default: false}
        - name: Last-Event-ID
          in: header
          description: Resume after this event.
          schema: {oneOf: [{type: integer, minimum: 0}, {type: string, pattern: "^[0-9]+-[0-9]+$"}]}
        - name: after
          in: query
          description: The same, if the header is absent. 0 gives every event.
          schema: {oneOf: [{type: integer, minimum: 0}, {type: string, pattern: "^[0-9]+-[0-9]+$"}]}
      responses:
        "200":
          description: The stream.
          content:
            text/event-stream: {}
        default: {$ref: "#/components/responses/Problem"}

  /v1/reviews:
    get:
      operationId: listAllReviews
      tags: [read]
      summary: The reviews of every pipeline that the token may read
      parameters: &filters
        - {name: phase, in: query, schema: {type: string, enum: [open, consulting, following_up, finished, unfinished]}}
        - {name: batch, in: query, schema: {type: string}}
        - {name: policy, in: query, schema: {type: string}}
        - {name: outcome, in: query, schema: {type: string}}
        - {name: gate, in: query, description: The decision's gate., schema: {$ref: "#/components/schemas/Gate"}}
        - {name: standing, in: query, description: The `standing_gate`. It selects no superseded attempt., schema: {$ref: "#/components/schemas/Gate"}}
        - {name: degraded, in: query, schema: {type: boolean, const: true}}
        - {name: waiting, in: query, description: The role whose answer is awaited., schema: {$ref: "#/components/schemas/Role"}}
        - {name: search, in: query, description: Words that the id or the title must each hold. Order and case do not count., schema: {type: string}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses: &reviews
        "200":
          description: A page, with the most recently changed review first.
          content:
            application/json:
              schema:
                type: object
                required: [reviews]
                properties:
                  reviews: {type: array, items: {$ref: "#/components/schemas/Summary"}}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/pipelines/{pipeline}/reviews:
    parameters: [$ref: "#/components/parameters/pipeline"]
    get:
      operationId: listReviews
      tags: [read]
      summary: A pipeline's reviews
      parameters: *filters
      responses: *reviews

  /v1/batches:
    get:
      operationId: listAllBatches
      tags: [read]
      summary: The batches of every pipeline that the token may read
      parameters: [$ref: "#/components/parameters/limit"]
      responses: &batches
        "200":
          description: The newest first.
          content:
            application/json:
              schema:
                type: object
                required: [batches, more]
                properties:
                  batches: {type: array, items: {$ref: "#/components/schemas/Batch"}}
                  more: {type: boolean, description: The limit left some out.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/pipelines/{pipeline}/batches:
    parameters: [$ref: "#/components/parameters/pipeline"]
    get:
      operationId: listBatches
      tags: [read]
      summary: A pipeline's batches
      parameters: [$ref: "#/components/parameters/limit"]
      responses: *batches
  /v1/pipelines/{pipeline}/batches/{batch}:
    parameters: &batch
      - $ref: "#/components/parameters/pipeline"
      - {name: batch, in: path, required: true, description: "Any text, percent-encoded.", schema: {type: string, maxLength: 200}}
      - $ref: "#/components/parameters/id"
    put:
      operationId: openBatch
      tags: [send]
      summary: Open a batch
      description: The settings are those of every review in it, and the timeout is their one deadline.
      parameters: [$ref: "#/components/parameters/idempotencyKey"]
      requestBody:
        content:
          application/json:
            schema:
              allOf: [$ref: "#/components/schemas/Settings"]
              properties:
                title: {type: string}
                reviews: {type: integer, description: How many will join.}
      responses: *receipt
    get:
      operationId: showBatch
      tags: [read]
      summary: A batch's progress, or its summary once it has ended
      responses:
        "200":
          description: The batch.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Batch"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/pipelines/{pipeline}/batches/{batch}/costs:
    parameters: *batch
    get:
      operationId: showBatchCosts
      tags: [read]
      summary: What a batch's decisions took
      description: It must have ended, or the reply is 409 with the code `not_ended`. This reads each of its decisions.
      responses:
        "200":
          description: The sums.
          content:
            application/json:
              schema:
                type: object
                properties:
                  costs: {$ref: "#/components/schemas/Costs"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/pipelines/{pipeline}/batches/{batch}/comparison:
    parameters: *batch
    get:
      operationId: compareBatch
      tags: [read]
      summary: A batch beside an earlier one, with the regression gate
      description: Both must have ended, or the reply is 409 with the code `not_ended`.
      parameters:
        - {name: baseline, in: query, required: true, description: The earlier batch., schema: {type: string}}
        - {name: no_regression, in: query, description: Fail on a significant fall., schema: {type: boolean}}
        - {name: max_drop, in: query, description: Fail on a fall of this share or more., schema: {type: number, minimum: 0, maximum: 1}}
        - {name: min_pass, in: query, description: "The share that must pass: 1, or 0 with either limit.", schema: {type: number, minimum: 0, maximum: 1}}
      responses:
        "200":
          description: What `gavel wait --batch --baseline --format json` prints, and `state`, `text` and `figures` for showing it.
          content:
            application/json:
              schema:
                type: object
                description: The data of `gavel.batch.v1`, and these.
                additionalProperties: true
                required: [pass_rate, interval, min_pass, gate, baseline, text]
                properties:
                  pass_rate: {type: number}
                  interval: {$ref: "#/components/schemas/Interval"}
                  min_pass: {type: number}
                  gate: {$ref: "#/components/schemas/Gate", description: The bar and the limits together.}
                  state: {$ref: "#/components/schemas/Badge"}
                  text: {type: string}
                  figures:
                    type: object
                    description: The baseline's pass rate, the change since, and the paired test, as text.
                    properties: {percent: {type: string}, change: {type: string}, paired: {type: string}}
                  baseline:
                    type: object
                    required: [batch, pass_rate, better, worse, same, added, removed, paired]
                    properties:
                      batch: {type: string}
                      pass_rate: {type: number}
                      better: &changes
                        type: array
                        items: {type: object, properties: {item: {type: string}, review: {type: string}, was: {type: string}, now: {type: string}}}
                      worse: *changes
                      same: {type: integer}
                      added: {type: integer}
                      removed: {type: integer}
                      paired:
                        type: object
                        description: McNemar's exact test for a fall, on the items that both batches decided.
                        properties: {items: {type: integer}, worse: {type: integer}, better: {type: integer}, change: {type: number}, p_value: {type: number}}
                  regression:
                    type: object
                    description: Present with either limit.
                    properties: {no_regression: {type: boolean}, max_drop: {type: number}, gate: {$ref: "#/components/schemas/Gate"}, reason: {type: string}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/pipelines/{pipeline}/batches/{batch}/seal:
    parameters: *batch
    post:
      operationId: sealBatch
      tags: [send]
      summary: Say that no more reviews will join a batch
      parameters: [$ref: "#/components/parameters/idempotencyKey"]
      responses: *receipt

  /v1/requests:
    get:
      operationId: listAllRequests
      tags: [read]
      summary: The requests that wait for an answer
      parameters: &requestFilters
        - {name: role, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Role"}}}
        - {name: review, in: query, schema: {type: string}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses: &requests
        "200":
          description: The oldest first, each with only the items that have no answer yet.
          content:
            application/json:
              schema:
                type: object
                required: [requests, more]
                properties:
                  requests: {type: array, items: {$ref: "#/components/schemas/Request"}}
                  next: {$ref: "#/components/schemas/Next"}
                  more: {type: boolean, description: The limit left some out.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/pipelines/{pipeline}/requests:
    parameters: [$ref: "#/components/parameters/pipeline"]
    get:
      operationId: listRequests
      tags: [read]
      summary: A pipeline's requests that wait for an answer
      parameters: *requestFilters
      responses: *requests

  /v1/refusals:
    get:
      operationId: listAllRefusals
      tags: [read]
      summary: The stored events that were refused
      parameters: [$ref: "#/components/parameters/limit", $ref: "#/components/parameters/cursor"]
      responses: &refusals
        "200":
          description: A page, with the latest first.
          content:
            application/json:
              schema:
                type: object
                required: [refusals]
                properties:
                  refusals: {type: array, items: {$ref: "#/components/schemas/Refusal"}}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/pipelines/{pipeline}/refusals:
    parameters: [$ref: "#/components/parameters/pipeline"]
    get:
      operationId: listRefusals
      tags: [read]
      summary: A pipeline's stored events that were refused
      parameters:
        - {name: batch, in: query, description: "Only those of this batch. A call looks at 1,000 refusals.", schema: {type: string}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses: *refusals

  /v1/pipelines/{pipeline}/judges:
    parameters: [$ref: "#/components/parameters/pipeline"]
    get:
      operationId: showJudges
      tags: [read]
      summary: The judges' scorecard
      parameters:
        - {name: batch, in: query, description: Only the reviews of this batch., schema: {type: string}}
        - {name: since, in: query, description: "Only those decided since then: `7d`, a date or an RFC 3339 time.", schema: {type: string}}
        - {name: reviews, in: query, description: How many of the most recent reviews to score., schema: {type: integer, minimum: 1, maximum: 20000, default: 2000}}
      responses:
        "200":
          description: What `gavel judges --format json` prints. A figure that cannot be known is null.
          content:
            application/json:
              schema:
                type: object
                required: [pipeline, reviews, partial, labelled, judges, panel, finding]
                properties:
                  pipeline: {type: string}
                  reviews: {type: integer}
                  partial: {type: boolean, description: There may be older reviews.}
                  labelled: {type: integer}
                  label_next: {type: array, items: {type: object, required: [item, picked]}, description: Reviews that are worth a label.}
                  unusable_labels: {type: integer}
                  judges: {type: array, items: {type: object, required: [judge, seats, votes, failed, abstained, timed_out, response, agreement, decisive, accuracy]}}
                  panel: {type: object, required: [alpha, accuracy, best_judge, err_together]}
                  finding: {type: string, description: How the panel compares with its best judge. Empty without labels.}
                  warnings: {type: array, items: {type: string}, description: What a reader of the figures must know.}
                  costs: {$ref: "#/components/schemas/Costs"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/pipelines:
    get:
      operationId: listPipelines
      tags: [read]
      summary: The pipelines that are configured or have had an event
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema:
                type: object
                required: [pipelines]
                properties:
                  pipelines:
                    type: array
                    items:
                      type: object
                      required: [name, events]
                      properties:
                        name: {type: string}
                        events: {type: integer, description: How many the log has.}
                        settings: {$ref: "#/components/schemas/Settings"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/settings:
    get:
      operationId: listSettings
      tags: [operate]
      summary: The settings of every pipeline that the token may read or administer
      responses:
        "200":
          description: By name.
          content: &versions
            application/json:
              schema:
                type: object
                required: [versions]
                properties:
                  versions: {type: array, items: {$ref: "#/components/schemas/PipelineVersion"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/pipelines/{pipeline}/settings:
    parameters: [$ref: "#/components/parameters/pipeline"]
    get:
      operationId: showSettings
      tags: [operate]
      summary: A pipeline's settings
      responses: &version
        "200":
          description: What is now in force.
          headers:
            ETag: {description: "The version, in quotes. Absent unless the source is `admin`.", schema: {type: string}}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PipelineVersion"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: setSettings
      tags: [operate]
      summary: Replace a pipeline's settings
      description: |
        They apply to the reviews that open after the reply. Without `If-Match`, it only gives settings to a pipeline that
        has none. Another version in force is a 412 `stale`, and a pipeline of the configuration file's a 409 `configured`.
      parameters: &ifMatch
        - {name: If-Match, in: header, description: "The ETag that the change is based on, or `*` for any.", schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PipelineSettings"}
      responses: *version
    delete:
      operationId: deleteSettings
      tags: [operate]
      summary: Remove a pipeline's settings, and keep its reviews
      parameters: *ifMatch
      responses: *version
  /v1/pipelines/{pipeline}/settings/history:
    parameters: [$ref: "#/components/parameters/pipeline"]
    get:
      operationId: showSettingsHistory
      tags: [operate]
      summary: The changes to a pipeline's settings
      responses:
        "200":
          description: The latest 1,000, oldest first.
          content: *versions
        default: {$ref: "#/components/responses/Problem"}

  /v1/export:
    get:
      operationId: export
      tags: [read]
      summary: An audit bundle, as `gavel export` writes it
      parameters:
        - {name: pipeline, in: query, description: "The default is the token's one pipeline, or all if it may read all.", schema: {type: string}}
        - {name: review, in: query, schema: {type: string}}
        - {name: since, in: query, schema: {$ref: "#/components/schemas/Time"}}
        - {name: until, in: query, schema: {$ref: "#/components/schemas/Time"}}
      responses: &lines
        "200":
          description: One JSON object a line. After a failure part of the way through, the connection is broken.
          content:
            application/x-ndjson:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /v1/ballots:
    get:
      operationId: listBallots
      tags: [read]
      summary: Each judge's vote in recent reviews, with a line for each pipeline
      description: It is what `gavel judges` and `gavel calibrate` read. Other programs should use the scorecard.
      parameters:
        - {name: pipeline, in: query, description: The default is all that the token may read., schema: {type: string}}
        - {name: batch, in: query, description: Only the reviews of this batch., schema: {type: string}}
        - {name: since, in: query, description: Only those decided since then., schema: {$ref: "#/components/schemas/Time"}}
        - {name: reviews, in: query, description: "How many of the most recent to read, or 0 for all.", schema: {type: integer, default: 2000}}
      responses: *lines
  /v1/pipelines/{pipeline}/batches/{batch}/decisions:
    parameters: *batch
    get:
      operationId: listBatchDecisions
      tags: [read]
      summary: Every decision of a batch that has ended
      responses: *lines

  /v1/publishers:
    get:
      operationId: listPublishers
      tags: [operate]
      summary: The publishers' health
      description: Needs a token that may read every pipeline.
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema:
                type: object
                required: [publishers]
                properties:
                  publishers: {type: array, items: {$ref: "#/components/schemas/Publisher"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/publishers/{publisher}/parked:
    get:
      operationId: listParked
      tags: [operate]
      summary: The events that a publisher's destination refused for good
      description: Needs a token that may read every pipeline.
      parameters:
        - {name: publisher, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The oldest 1,000.
          content:
            application/json:
              schema:
                type: object
                required: [parked, more]
                properties:
                  parked: {type: array, items: {$ref: "#/components/schemas/Parked"}}
                  more: {type: boolean}
        default: {$ref: "#/components/responses/Problem"}
  /v1/publishers/{publisher}/retry:
    parameters: &publisher [{name: publisher, in: path, required: true, schema: {type: string}}]
    post:
      operationId: retryPublisher
      tags: [operate]
      summary: Deliver parked events again, and have a failing publisher try now
      description: Needs the access `override`, for every pipeline. The reply waits up to 5 seconds for the retries.
      parameters:
        - {name: event, in: query, description: The ids of parked events. The default is all., schema: {type: array, items: {type: string}}}
      responses: &delivery
        "200":
          description: What came of it.
          content:
            application/json:
              schema:
                type: object
                required: [asked, left, text]
                properties:
                  asked: {type: integer, description: The parked events that were acted on.}
                  left: {type: integer, description: Those of them that are still parked.}
                  text: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /v1/publishers/{publisher}/skip:
    parameters: *publisher
    post:
      operationId: skipDelivery
      tags: [operate]
      summary: Have a failing publisher park the delivery that it is stuck on
      description: Needs the access `override`, for every pipeline. 409 if the publisher is not failing.
      responses: *delivery
  /v1/publishers/{publisher}/discard:
    parameters: *publisher
    post:
      operationId: discardParked
      tags: [operate]
      summary: Give up on parked events
      description: Needs the access `override`, for every pipeline.
      parameters:
        - {name: event, in: query, required: true, description: The ids of parked events., schema: {type: array, items: {type: string}}}
      responses: *delivery

  /v1/session:
    get:
      operationId: showSession
      tags: [operate]
      summary: What the caller's token may do
      responses:
        "200":
          description: The token's entry, without its secret.
          content:
            application/json:
              schema:
                type: object
                required: [token, access]
                properties:
                  token: {type: string, description: "Its name, or empty if the service has no tokens."}
                  access: {type: array, items: {type: string, enum: [read, write, override, admin]}}
                  pipelines: {$ref: "#/components/schemas/Names"}
                  sender: {type: string}
                  person: {type: string}
                  policies: {$ref: "#/components/schemas/Names", description: Those that a pipeline's settings may name.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/openapi.yaml:
    get:
      operationId: describe
      tags: [operate]
      summary: This document
      security: []
      responses:
        "200": {description: The document., content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /healthz:
    get:
      operationId: health
      tags: [operate]
      summary: Whether the process is alive
      security: []
      responses:
        "200": {description: It is., content: {text/plain: {}}}
  /readyz:
    get:
      operationId: readiness
      tags: [operate]
      summary: Whether the streams exist and events are being processed
      security: []
      responses:
        "200": {description: They are., content: {text/plain: {}}}
        "503": {description: Why they are not., content: {text/plain: {}}}
  /metrics:
    get:
      operationId: metrics
      tags: [operate]
      summary: Metrics for Prometheus
      security: []
      responses:
        "200": {description: The metrics of this process., content: {text/plain: {}}}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: One of `http.tokens` in the config file.}

  parameters:
    pipeline: {name: pipeline, in: path, required: true, schema: {type: string, pattern: "^[A-Za-z0-9_-]+$", maxLength: 200}}
    review: {name: review, in: path, required: true, description: "Any text, percent-encoded.", schema: {type: string, maxLength: 200}}
    id:
      name: id
      in: query
      description: The id, if the path has `-` in its place. It is for the ids that a path cannot hold, `.`, `..` and `/`.
      schema: {type: string}
    sender:
      name: sender
      in: query
      description: The judge, if the verdict names none, or the role that answers. The default is the token's sender, or the role that was asked.
      schema: {type: string}
    idempotencyKey:
      name: Idempotency-Key
      in: header
      description: The event's id. With it, a request that is sent again is a duplicate and changes nothing.
      schema: {type: string, maxLength: 200}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
    cursor: {name: cursor, in: query, description: The `next` of the page before., schema: {type: integer}}

  responses:
    Receipt:
      description: The review has accepted the event, now or before.
      content:
        application/json:
          schema:
            type: object
            required: [effect, sequence]
            properties:
              effect: {type: string, enum: [accepted, duplicate, unneeded]}
              sequence: {type: integer, description: The event's place in the log.}
              has_rule: {type: boolean, description: "The event has a rule, and the worker read it."}
              items:
                type: array
                description: For an answer, which of its items counted. Absent if the review could not be read back.
                items: {$ref: "#/components/schemas/ItemResult"}
    Problem:
      description: What went wrong, and the remedy.
      content:
        application/problem+json:
          schema:
            type: object
            required: [type, title, status, detail, code]
            properties:
              type: {type: string}
              title: {type: string}
              status: {type: integer}
              detail: {type: string}
              code:
                type: string
                enum: [malformed, invalid, wrong_subject, unknown_judge, not_open, already_open, late, too_large, over_limit, erased,
                       bad_request, unauthorized, forbidden, wrong_host, wrong_origin, no_route, not_found, not_ended, undecided, superseded,
                       no_settings, configured, stale, keeps_limits,
                       unsupported, busy, stopping, unavailable, unconfirmed]
              sequence: {type: integer, description: "The event's place in the log, if it was stored."}
              superseded_by: {type: string, description: The attempt to ask for instead.}
              erased: {$ref: "#/components/schemas/Erased"}

  schemas:
    Time: {type: string, format: date-time}
    Names: {type: array, items: {type: string}}
    Erased:
      type: object
      description: All that is left of an erased review.
      required: [pipeline, review, title, sequence, at, by, reason]
      properties:
        pipeline: {type: string}
        review: {type: string}
        title: {type: string}
        sequence: {type: integer}
        at: {type: string, format: date-time}
        by: {type: string}
        reason: {type: string}
        with: {type: string, description: "The attempt that the request named, if that was another one."}
    Gate: {type: string, enum: [pass, fail, none]}
    Role: {type: string, enum: [user, owner, implementer, synthesizer, verifier]}
    By: {type: string, description: Who does it. The default is the token's person.}
    Next: {type: integer, description: "The cursor of the next page; absent on the last. A page before the last may be short, or empty."}
    Tone: {type: string, enum: [good, warning, bad, muted, busy]}
    Badge:
      type: object
      description: For showing to people. Its wording may change in any release.
      required: [text, tone]
      properties:
        text: {type: string}
        tone: {$ref: "#/components/schemas/Tone"}
    ItemResult:
      type: object
      required: [item, waiting, counted, text]
      properties:
        item: {type: string}
        waiting: {type: boolean, description: It can still take an answer.}
        counted: {type: boolean, description: In a receipt only. The answer that stands is the one that was sent.}
        by: {type: string, description: Whose answer stands.}
        choice: {type: string}
        text: {type: string, description: The same in a sentence.}

    CloudEvent:
      type: object
      required: [specversion, id, source, type, subject]
      properties:
        specversion: {type: string, const: "1.0"}
        id: {type: string}
        source: {type: string}
        type: {type: string, examples: [gavel.verdict.v1]}
        subject: {type: string, description: The review id.}
        traceparent: {type: string}
        data: {type: object}
    Settings:
      type: object
      properties:
        policy: {type: string, examples: [panel, code_review, triage, synthesis, arbitration, vote]}
        judges: {$ref: "#/components/schemas/Names"}
        size: {type: integer}
        quorum: {type: integer}
        require: {$ref: "#/components/schemas/Names"}
        close: {type: string, enum: [all, certain, quorum]}
        timeout: {type: string, examples: [10m]}
        ask_judges: {type: boolean}
        rule: {type: string, description: A CEL expression that must hold for the gate to pass.}
        params: {description: The policy's own settings.}
    PipelineSettings:
      description: The keys of a pipeline in the configuration file. An unknown key is refused.
      allOf: [$ref: "#/components/schemas/Settings"]
      properties:
        open: {type: string, enum: [implicit, explicit]}
        locked: {type: boolean}
        limits:
          type: object
          description: A token that has a list of pipelines may add or lower a limit, but not raise or remove one.
          properties:
            open_reviews: {type: integer, minimum: 0}
            reviews_per_minute: {type: integer, minimum: 0}
        retention: {type: string, examples: [400d], description: "How long finished reviews are kept; `1d` or more."}
    PipelineVersion:
      type: object
      required: [name, source]
      properties:
        name: {type: string}
        source: {type: string, enum: [file, admin, none], description: "Where the settings come from; `none` once they are deleted."}
        version: {type: integer, description: Counts the changes that administrators have made to the pipeline.}
        by: {type: string, description: The administrator who made this one.}
        at: {$ref: "#/components/schemas/Time"}
        sequence: {type: integer, description: "In a history, the change's place in the log."}
        settings: {$ref: "#/components/schemas/PipelineSettings"}
        changes:
          type: array
          description: In a history, the keys that differ from the version before. Each value is one line of JSON, and absent if unset.
          items: {type: object, required: [key], properties: {key: {type: string}, was: {type: string}, now: {type: string}}}
    Opened:
      allOf: [$ref: "#/components/schemas/Settings"]
      properties:
        title: {type: string}
        items: {type: array, items: {$ref: "#/components/schemas/Item"}}
        context: {description: What is under review.}
        changes: {type: object, description: "The lines under review, as the schema of gavel.review.opened.v1 gives them."}
        previous: {type: array, items: {$ref: "#/components/schemas/Point"}}
        supersedes: {type: string, description: The attempt that this one replaces.}
        revision: {type: string, description: The version under review.}
        batch: {type: string, description: The batch to join.}
    Item:
      type: object
      required: [id]
      properties: {id: {type: string}}
      additionalProperties: true
    Verdict:
      type: object
      properties:
        judge: {type: string}
        verdict: {type: string, examples: [approve, reject, failed, abstain]}
        usage: {$ref: "#/components/schemas/Usage"}
        reasoning: {type: string}
        findings: {$ref: "#/components/schemas/Findings"}
        suggestions: {$ref: "#/components/schemas/Findings"}
        strengths: {$ref: "#/components/schemas/Findings"}
        model: {type: string}
        prompt_version: {type: string}
        both_orders: {type: boolean}
        score: {type: number}
        stage: {type: integer}
        aim_score: {type: number}
        revision: {type: string}
        batch: {type: string}
        items: {type: object, description: The verdict on each item by its id.}
    Findings:
      type: array
      maxItems: 1000
      items:
        type: [string, object]
        properties:
          title: {type: string}
          detail: {type: string}
          severity: {type: string, enum: [critical, high, medium, low]}
          category: {type: string}
          path: {type: string}
          line: {type: integer}
          suggestion: {type: string}
          structural: {type: boolean}
    Answer:
      type: object
      required: [request]
      properties:
        request: {type: string}
        by: {$ref: "#/components/schemas/By"}
        usage: {$ref: "#/components/schemas/Usage"}
        items:
          type: object
          additionalProperties:
            type: [string, object]
            properties: {choice: {type: string}, reasoning: {type: string}}
        synthesis: {type: object}
        error: {type: string, description: Why an agent could not answer.}

    Summary:
      type: object
      required: [pipeline, review, title, policy, phase, seats, heard, opened_at, degraded]
      properties:
        pipeline: {type: string}
        review: {type: string}
        title: {type: string}
        policy: {type: string}
        phase: {type: string, enum: [open, consulting, following_up, finished]}
        seats: {type: integer}
        heard: {type: integer}
        stage: {type: integer, description: "In a staged review, the last stage that was asked. `seats` then counts only those asked."}
        waiting: {$ref: "#/components/schemas/Role"}
        opened_at: {$ref: "#/components/schemas/Time"}
        due: {$ref: "#/components/schemas/Time"}
        unsent: {type: string, description: A request whose time has yet to start running.}
        outcome: {type: string}
        gate: {$ref: "#/components/schemas/Gate"}
        degraded: {type: boolean}
        decided_at: {$ref: "#/components/schemas/Time"}
        label: {type: string}
        label_disputed: {type: boolean}
        batch: {type: string}
        revision: {type: string}
        supersedes: {type: string}
        superseded_by: {type: string}
        override: {$ref: "#/components/schemas/Gate", description: The latest override's gate. `gate` stays the decision's.}
        follow_up_gate: {$ref: "#/components/schemas/Gate", description: "The gate that the follow-ups ended with, if it differs from `gate`."}
        standing_gate: {$ref: "#/components/schemas/Gate", description: "The gate to act on: none if superseded, or else `override`, `follow_up_gate` or `gate`."}
        dismissals: {type: integer, description: How many dismissals stand.}
        state: {$ref: "#/components/schemas/Badge"}
        flags: {type: array, items: {$ref: "#/components/schemas/Badge"}, description: What a reader of `state` must also know.}
    Review:
      allOf: [$ref: "#/components/schemas/Summary"]
      required: [settings, judges, awaited, history]
      properties:
        settings: {$ref: "#/components/schemas/Settings"}
        items: {type: array, items: {$ref: "#/components/schemas/Item"}}
        context: {description: What is under review.}
        changes: {type: object, description: "The lines under review, as the schema of gavel.review.opened.v1 gives them."}
        judges: {type: array, items: {$ref: "#/components/schemas/Judge"}}
        awaited: {$ref: "#/components/schemas/Names"}
        history:
          type: array
          items:
            type: object
            required: [sequence, time, type, sender, effect, note]
            properties:
              sequence: {type: integer}
              time: {$ref: "#/components/schemas/Time"}
              type: {type: string, description: "The event's type, or `tick`."}
              sender: {type: string}
              effect: {type: string, enum: [accepted, replaced, duplicate, refused, unneeded, ""]}
              note: {type: string}
        timeline:
          type: array
          description: The history and the decision, for showing to people. Its wording may change in any release.
          items:
            type: object
            required: [sequence, time, who, text, note, tone]
            properties:
              sequence: {type: integer, description: 0 for the decision.}
              time: {$ref: "#/components/schemas/Time"}
              who: {type: string}
              text: {type: string}
              note: {type: string}
              tone: {$ref: "#/components/schemas/Tone"}
        labels: {$ref: "#/components/schemas/Names", description: The words that a label of this review would use.}
        rule:
          type: object
          description: The review's rule and its result, for showing to people.
          required: [expression, state]
          properties:
            expression: {type: string}
            state: {$ref: "#/components/schemas/Badge"}
            unmet: {$ref: "#/components/schemas/Names"}
            note: {type: string}
        costs: {$ref: "#/components/schemas/Costs"}
        stages:
          type: array
          description: All of a staged review's, asked or not.
          items:
            type: object
            required: [number, judges, state]
            properties:
              number: {type: integer}
              judges: {$ref: "#/components/schemas/Names", description: A person's seat is `user`.}
              state: {$ref: "#/components/schemas/Badge"}
              stops: {type: string, description: What ends the review at this stage.}
        confidence: {type: string, description: "A calibrated vote's, as text, while its result stands."}
        findings_by_file: {type: boolean, description: "Under this policy, a page groups the decision's findings by file."}
        hide_quorum: {type: boolean, description: "Under this policy, a page leaves out the quorum, which would mislead."}
        request: {$ref: "#/components/schemas/Request"}
        decision: {$ref: "#/components/schemas/Decision"}
        follow_ups: {type: object, description: "The items settled so far, as the data of `gavel.review.closed.v1`."}
        overrides: {type: array, items: {type: object, description: The data of `gavel.review.overridden.v1`.}}
        dismissed: &dismissed {type: array, items: {type: object, description: The data of `gavel.finding.dismissed.v1`.}}
    Judge:
      type: object
      required: [judge, status, verdict, summary]
      properties:
        judge: {type: string}
        status: {type: string, enum: [counted, failed, abstained, missing]}
        verdict: {type: string}
        summary: {type: string}
        score: {type: number}
        model: {type: string}
        prompt_version: {type: string}
        both_orders: {type: boolean}
        refusal: {type: string}
        inherited_from: {type: string}
        partial: {type: boolean}
        usage: {$ref: "#/components/schemas/Usage"}
        heard_at: {$ref: "#/components/schemas/Time"}
        state: {$ref: "#/components/schemas/Badge", description: What the verdict is worth under the review's rules. Not in a decision.}
        person: {type: string, description: What to call a person's seat. Not in a decision.}
        items:
          type: array
          description: Its votes or scores on the review's items. Not in a decision.
          items:
            type: object
            required: [item, tone]
            properties:
              item: {type: string}
              verdict: {type: string}
              reasoning: {type: string}
              scores: {type: object, additionalProperties: {type: number}}
              notes: {type: object, additionalProperties: {type: string}}
              tone: {$ref: "#/components/schemas/Tone"}
    Usage:
      type: object
      description: What some work took. A scorecard has one for each judge and for the panel.
      properties:
        input_tokens: {type: integer}
        output_tokens: {type: integer}
        cost_usd: {type: number, description: Absent when the cost is unknown.}
        cost_incomplete: {type: boolean, description: "`cost_usd` is a lower bound."}
        seconds: {type: number}
    Costs:
      type: object
      description: Usage in all and for each judge. It is absent where no tokens and no cost were reported.
      required: [total, judges]
      properties:
        total: {$ref: "#/components/schemas/Cost"}
        judges: {type: array, items: {$ref: "#/components/schemas/Cost"}}
    Cost:
      type: object
      required: [text]
      properties:
        judge: {type: string}
        text: {type: string, description: 'The cost in words: "$0.25", "at least $0.25" or "unknown".'}
        usage: {$ref: "#/components/schemas/Usage"}
    Decision:
      type: object
      description: The data of `gavel.decision.v1`.
      required: [pipeline, review, title, policy, policy_version, settings, outcome, gate, reason, trigger, missing, degraded,
                 judges, tally, findings, suggestions, strengths, next_steps, evidence, evidence_digest, opened_at, decided_at, truncated]
      properties:
        pipeline: {type: string}
        review: {type: string}
        title: {type: string}
        policy: {type: string}
        policy_version: {type: integer}
        rules_version: {type: integer}
        usage: {$ref: "#/components/schemas/Usage"}
        settings: {$ref: "#/components/schemas/Settings"}
        outcome: {type: string}
        gate: {$ref: "#/components/schemas/Gate"}
        reason: {type: string}
        rule:
          type: object
          description: What the review's rule said of the decision.
          required: [holds, policy_outcome]
          properties:
            holds: {type: boolean}
            unmet: {type: array, items: {type: string}}
            error: {type: string}
            policy_outcome: {type: string}
        trigger: {type: string, enum: [all, certain, quorum, timeout, cancelled]}
        missing: {type: integer}
        degraded: {type: boolean}
        judges: {type: array, items: {$ref: "#/components/schemas/Judge"}}
        tally: {type: object, additionalProperties: {type: integer}}
        findings: &points {type: array, items: {$ref: "#/components/schemas/Point"}}
        suggestions: *points
        strengths: *points
        resolved: *points
        dismissed: *dismissed
        revision: {type: string}
        supersedes: {type: string}
        superseded_by: {type: string}
        batch: {type: string}
        next_steps: {type: array, items: {type: string}}
        detail: {description: The policy's own result.}
        evidence: {type: array, items: {type: integer}}
        evidence_digest: {type: string}
        opened_at: {$ref: "#/components/schemas/Time"}
        decided_at: {$ref: "#/components/schemas/Time"}
        truncated: {type: boolean}
    Point:
      type: object
      required: [title]
      properties:
        id: {type: string}
        title: {type: string}
        theme: {type: string}
        priority: {type: string}
        must_fix: {type: boolean}
        path: {type: string}
        line: {type: integer}
        standing: {type: string, enum: [reported, unconfirmed, out_of_scope, refuted, ignored]}
        why: {type: string}
        confidence: {type: number}
        change: {type: string, enum: [new, persists]}
        judges: {$ref: "#/components/schemas/Names"}
        sources:
          type: array
          items:
            type: object
            required: [judge, index, text]
            properties:
              judge: {type: string}
              index: {type: integer}
              tool: {type: string}
              rule: {type: string}
              end_line: {type: integer}
              replacement: {type: string}
              text: {type: string}
              detail: {type: string}
              severity: {type: string}
              category: {type: string}
              path: {type: string}
              line: {type: integer}
              suggestion: {type: string}
              structural: {type: boolean}
    Interval:
      type: object
      description: The 95% Wilson interval of a pass rate.
      required: [low, high]
      properties: {low: {type: number}, high: {type: number}}
    Batch:
      type: object
      description: The data of `gavel.batch.v1`, with `state` and `result`.
      required: [pipeline, batch, title, policy, expected, reviews, decided, degraded, gates, outcomes, judges, opened_at, deadline]
      properties:
        pipeline: {type: string}
        batch: {type: string}
        title: {type: string}
        policy: {type: string}
        expected: {type: integer, description: "The number of reviews that it was opened for, or 0."}
        reviews: {type: integer}
        decided: {type: integer}
        degraded: {type: integer}
        gates: {type: object, additionalProperties: {type: integer}}
        outcomes: {type: object, additionalProperties: {type: integer}}
        judges:
          type: array
          items:
            type: object
            properties: {judge: {type: string}, heard: {type: integer}, missing: {type: integer}}
        opened_at: {$ref: "#/components/schemas/Time"}
        deadline: {$ref: "#/components/schemas/Time"}
        trigger: {type: string, enum: [all, timeout], description: Set once it has ended.}
        finished_at: {$ref: "#/components/schemas/Time"}
        state: {$ref: "#/components/schemas/Badge"}
        result:
          type: object
          description: What `gavel wait --batch` gives at its default bar, at which every review must pass.
          required: [pass_rate, percent, absent, text]
          properties:
            gate: {$ref: "#/components/schemas/Gate", description: Set once it has ended.}
            pass_rate: {type: number, description: Of the reviews that joined or were expected to.}
            percent: {type: string, description: The pass rate rounded down.}
            interval: {$ref: "#/components/schemas/Interval"}
            absent: {type: integer, description: The expected reviews that have not joined.}
            text: {type: string}
        truncated: {type: boolean}
    Request:
      type: object
      required: [request, role, pipeline, review, title, items, choices]
      properties:
        request: {type: string, description: The id that the answer must give.}
        role: {$ref: "#/components/schemas/Role"}
        pipeline: {type: string}
        review: {type: string}
        title: {type: string}
        items: {type: array, items: {$ref: "#/components/schemas/Item"}, description: Each with the judges' `votes`.}
        choices: {$ref: "#/components/schemas/Names"}
        context: {description: What is under review.}
        stage: {type: integer, description: "Set when a person is the last stage of a review. The one item is `verdict`."}
        under_review:
          type: array
          description: In lists only, with `stage`. The context as texts to read.
          items: {type: object, required: [name, text], properties: {name: {type: string}, text: {type: string}, clipped: {type: boolean}}}
        blocking: {$ref: "#/components/schemas/Names", description: In lists only. The items that fail the gate until they are implemented or refuted.}
        problem: {type: string, description: Why the answer before was sent back.}
        timeout: {type: string}
        due: {$ref: "#/components/schemas/Time"}
        truncated: {type: boolean}
    Refusal:
      type: object
      required: [code, message, pipeline, review, sender, source, id, sequence, time]
      properties:
        code: {type: string, enum: [malformed, invalid, wrong_subject, unknown_judge, not_open, already_open, late, too_large, over_limit, erased]}
        retry_after: {type: integer, description: "With over_limit, the seconds to wait."}
        message: {type: string}
        pipeline: {type: string}
        review: {type: string}
        sender: {type: string}
        source: {type: string}
        id: {type: string}
        sequence: {type: integer}
        time: {$ref: "#/components/schemas/Time"}
        cause: {$ref: "#/components/schemas/Badge", description: The code in words.}
        review_exists: {type: boolean}
        batch: {type: string, description: "The review's batch, or else the one that the event names, if that exists."}
    Publisher:
      type: object
      required: [name, kind, state, lag, parked]
      properties:
        name: {type: string}
        kind: {type: string}
        state: {type: string, enum: [ok, failing, stopped]}
        lag: {type: integer, description: Stored events that it has yet to deal with.}
        parked: {type: integer}
        last_error: {type: string}
        last_error_at: {$ref: "#/components/schemas/Time"}
        condition: {$ref: "#/components/schemas/Badge", description: "Unlike `state`, it also weighs the parked events."}
        stuck:
          type: object
          description: The delivery that is being retried, by its first event.
          properties:
            id: {type: string}
            event: {type: string}
            pipeline: {type: string}
            review: {type: string}
            events: {type: integer}
            next_try: {$ref: "#/components/schemas/Time"}
        failing_since: {$ref: "#/components/schemas/Time"}
        delivered_at: {$ref: "#/components/schemas/Time"}
        seen_at: {$ref: "#/components/schemas/Time"}
    Parked:
      type: object
      required: [publisher, id, event, pipeline, review, reason, parked_at]
      properties:
        publisher: {type: string}
        id: {type: string}
        event: {type: string}
        pipeline: {type: string}
        review: {type: string}
        reason: {type: string}
        parked_at: {$ref: "#/components/schemas/Time"}
        stream: {type: string}
        sequence: {type: integer}
        retrying: {type: boolean}
    Line:
      type: array
      items:
        type: object
        required: [text]
        properties:
          text: {type: string, description: Not escaped for any markup.}
          tone: {type: string, enum: [good, warning, bad, muted]}
          strong: {type: boolean}
          code: {type: boolean}
          icon: {type: boolean}
    Block:
      type: object
      required: [kind]
      properties:
        kind: {type: string, enum: [paragraph, notice, quote, listing, section, fold, bullets, numbers, entry, table]}
        text: {$ref: "#/components/schemas/Line"}
        blocks: {type: array, items: {$ref: "#/components/schemas/Block"}}
        closed: {type: boolean, description: A fold that starts collapsed.}
        lines: {type: array, items: {type: string}}
        head: {type: array, items: {$ref: "#/components/schemas/Line"}}
        rows: {type: array, items: {type: array, items: {$ref: "#/components/schemas/Line"}}}
