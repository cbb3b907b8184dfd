package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent"
	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/agent/prompt"
	"github.com/gavel/gavel/internal/ingest/importer"
)

type verdictInput struct {
	Judge string `json:"judge"`
	Reply string `json:"reply,omitempty" jsonschema:"the judge's whole reply, unchanged, in place of verdict and the fields after it"`
	verdictFields
	Model string        `json:"model,omitempty" jsonschema:"the model behind the judge"`
	Usage *events.Usage `json:"usage,omitempty" jsonschema:"what the judge took, if you know; never guess"`
}

type verdictFields struct {
	Verdict     string           `json:"verdict,omitempty" jsonschema:"such as approve or reject; failed for a judge that could not finish"`
	Reasoning   string           `json:"reasoning,omitempty"`
	Findings    []events.Finding `json:"findings,omitempty" jsonschema:"severity is critical, high, medium or low"`
	Suggestions []string         `json:"suggestions,omitempty"`
	Strengths   []string         `json:"strengths,omitempty"`
	Score       *float64         `json:"score,omitempty" jsonschema:"synthesis: 0 to 10"`
	AimScore    *float64         `json:"aim_score,omitempty" jsonschema:"synthesis: 0 to 10, for how well it serves the aims"`
	Votes       []itemVerdict    `json:"items,omitempty" jsonschema:"triage and arbitration: one for each item"`
}

type itemVerdict struct {
	ID        string             `json:"id"`
	Verdict   string             `json:"verdict,omitempty" jsonschema:"triage: yes or no"`
	Reasoning string             `json:"reasoning,omitempty"`
	Scores    map[string]float64 `json:"scores,omitempty" jsonschema:"arbitration: points by category"`
}

// read parses the verdict from the reply or from the separate fields. Both go through the same parser, so they get the same checks.
func (in verdictInput) read() (*events.Verdict, error) {
	if err := events.CheckJudge(in.Judge); err != nil {
		return nil, err
	}
	text := []byte(in.Reply)
	switch hasFields := !reflect.ValueOf(in.verdictFields).IsZero(); {
	case hasFields == (strings.TrimSpace(in.Reply) != ""):
		return nil, errors.New("give either the judge's reply, or verdict and its other fields")
	case hasFields:
		// The fields were read from JSON, so they can be written as JSON.
		text, _ = json.Marshal(in.verdictFields)
	}
	verdict, err := importer.ParseVerdict("the verdict", text)
	if err != nil {
		return nil, err
	}
	verdict.Judge = strings.TrimSpace(in.Judge)
	verdict.Model = cmp.Or(in.Model, verdict.Model)
	verdict.Usage = cmp.Or(in.Usage, verdict.Usage)
	return verdict, nil
}

type submitInput struct {
	Review string `json:"review"`
	verdictInput
}

func (o Options) submit(ctx context.Context, in submitInput) (*reviewResult, error) {
	verdict, err := in.read()
	if err != nil {
		return nil, err
	}
	// A verdict for a mistyped id would otherwise open a review of its own.
	if _, err := o.status(ctx, in.Review); err != nil {
		return nil, err
	}
	return o.send(ctx, in.Review, verdict.Judge, verdict)
}

type promptInput struct {
	Review string `json:"review"`
	Judge  string `json:"judge,omitempty" jsonschema:"the seat; leave out for the waiting question"`
}

type promptResult struct {
	Prompt string `json:"prompt" jsonschema:"the instructions, the form of the reply, and what is under review"`
}

func (o Options) prompt(ctx context.Context, in promptInput) (*promptResult, error) {
	status, err := o.status(ctx, in.Review)
	if err != nil {
		return nil, err
	}
	task := prompt.Task{Request: inbox.Unanswered(status)}
	switch {
	case in.Judge != "":
		task, err = agent.JudgeTask(status, in.Judge)
	case task.Role == "":
		err = errors.New("the review waits on no question; name a judge")
	case task.Role == events.RoleUser || task.Role == events.RoleImplementer:
		err = errors.New("this question has no prompt. " + nextStep(resultOf(status)))
	}
	if err != nil {
		return nil, err
	}
	return &promptResult{prompt.For(task, "").String()}, nil
}

// judgePrompt offers a judge's prompt to the user, as a command in the host. The model cannot fetch MCP prompts, so it has a tool instead.
var judgePrompt = &mcp.Prompt{
	Name: "judge", Description: "Judge an open review from one seat.",
	Arguments: []*mcp.PromptArgument{
		{Name: "review", Description: "the review's id", Required: true},
		{Name: "judge", Description: "the seat, such as Skeptic", Required: true},
	},
}

func (o Options) getJudgePrompt(ctx context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	arguments := request.Params.Arguments
	if err := events.CheckJudge(arguments["judge"]); err != nil {
		return nil, err
	}
	result, err := o.prompt(ctx, promptInput{Review: arguments["review"], Judge: arguments["judge"]})
	if err != nil {
		return nil, err
	}
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: result.Prompt}}}}, nil
}
