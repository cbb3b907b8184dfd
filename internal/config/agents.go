package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/config/preset"
	"github.com/gavel/gavel/internal/lib/lists"
)

// InputPrompt is the Agent.Input that gives a command the prompt in place of the request.
const InputPrompt = "prompt"

// Agent is a command or a model that fills seats or answers requests. It has one of `preset`, `command`, `anthropic`, `openai` and `test_first`.
type Agent struct {
	// Name is what the log records as the author of its answers.
	Name string `yaml:"name"`
	// Roles are any of `judge`, `owner`, `user`, `implementer`, `synthesizer` and `verifier`. `judges` and `test_first` imply theirs.
	Roles Names `yaml:"roles"`
	// Judges are the seats that it takes. Without them, a judge takes every seat that no other agent names.
	Judges Names `yaml:"judges"`
	// Pipelines are those that it works in. The default is all.
	Pipelines Names `yaml:"pipelines"`
	// Preset runs a known tool read-only: `claude-code`, `codex`, `gemini`, `ruff`, `bandit`, `eslint`, `golangci-lint` or `shellcheck`. If `command` is given too, it replaces the tool's program.
	Preset string `yaml:"preset"`
	// Command is a program and its arguments, which no shell reads. It gets the request on standard input and prints the answer.
	Command Names `yaml:"command"`
	// Anthropic is a model behind Anthropic's Messages API.
	Anthropic *Model `yaml:"anthropic"`
	// OpenAI is a model behind OpenAI's Chat Completions API, or any server that offers it.
	OpenAI *Model `yaml:"openai"`
	// TestFirst makes it the implementer that works test first in a git worktree.
	TestFirst *TestFirst `yaml:"test_first"`
	// Input is what a command reads: `json` (the default), or `prompt` for plain text.
	Input string `yaml:"input"`
	// Prompt replaces the built-in text that says what a judge looks for. For the other roles it is added to the instructions.
	Prompt string `yaml:"prompt"`
	// BothOrders names two members of a review's context, such as `[a, b]`. The judge chooses between them twice, once with the two swapped, and abstains if it contradicts itself.
	BothOrders Names `yaml:"both_orders"`
	// Dir is where a command runs, or the repository for `test_first`. The default is the working directory.
	Dir string `yaml:"dir"`
	// Timeout is for each command or model call: `5m` by default, and `30m` for an implementer.
	Timeout events.Duration `yaml:"timeout"`
	// Parallel is how many tasks it works on at once: 8 by default, and 1 for an implementer.
	Parallel int `yaml:"parallel"`
	// Price turns its tokens into a cost. Without one, its cost is unknown unless it reports it.
	Price *Price `yaml:"price"`
}

// Model says which model an agent asks, and where.
type Model struct {
	// Model is the model's name in the API.
	Model string `yaml:"model"`
	// APIKey is the key. It is required unless there is a `base_url`, and is read from the environment only through `${NAME}`.
	APIKey string `yaml:"api_key"`
	// BaseURL replaces the vendor's own. A query in it, such as Azure's `?api-version=`, is kept.
	BaseURL string `yaml:"base_url"`
	// MaxTokens limits a reply, including the model's thinking. The default is 16000.
	MaxTokens int `yaml:"max_tokens"`
	// MaxTokensField is the name that `openai` sends that limit under: `max_completion_tokens` (the default), or `max_tokens` for Mistral, DeepSeek and Ollama.
	MaxTokensField string `yaml:"max_tokens_field"`
	// ResponseFormat is how `openai` asks for JSON: `json_schema` (the default), `json_object` for DeepSeek, or `none` for the prompt alone.
	ResponseFormat string `yaml:"response_format"`
	// Retries is how many more tries follow a rate limit, an overload or a lost connection: 3 by default, 10 at most.
	Retries *int `yaml:"retries"`
}

// TestFirst holds the commands of the test-first implementer. Each runs in a fresh git worktree.
type TestFirst struct {
	// Setup makes a fresh checkout ready for `test`, such as `[npm, ci]`. It is optional.
	Setup Names `yaml:"setup"`
	// Test runs the whole suite.
	Test Names `yaml:"test"`
	// WriteTest adds a failing test for the suggestion on its standard input.
	WriteTest Names `yaml:"write_test"`
	// Change makes that test pass.
	Change Names `yaml:"change"`
	// Branch is where the commits go. The default is `gavel/` and the review's id.
	Branch string `yaml:"branch"`
}

// Takes reports whether the agent has a role, named or implied.
func (a *Agent) Takes(role events.Role) bool {
	return role == events.RoleJudge && len(a.Judges) > 0 || role == events.RoleImplementer && a.TestFirst != nil ||
		slices.ContainsFunc(a.Roles, func(name string) bool { return events.Fold(name) == string(role) })
}

// hasRoleOtherThan reports whether Roles lists any other role than this one.
func (a *Agent) hasRoleOtherThan(role events.Role) bool {
	return slices.ContainsFunc(a.Roles, func(name string) bool { return events.Fold(name) != string(role) })
}

func (a *Agent) check(earlier []Agent) error {
	kinds := lists.Count([]bool{len(a.Command) > 0 || a.Preset != "", a.Anthropic != nil, a.OpenAI != nil, a.TestFirst != nil}, func(given bool) bool { return given })
	switch {
	case slices.ContainsFunc(earlier, func(other Agent) bool { return other.Name == a.Name }):
		return fmt.Errorf("name %q is taken by an earlier agent; give each its own", a.Name)
	case a.Name == "":
		return errors.New("name is missing; give the agent one")
	case kinds != 1:
		return errors.New("give exactly one of command, anthropic, openai and test_first, or a preset")
	case a.Preset != "" && preset.Find(a.Preset).Name == "":
		return fmt.Errorf("there is no preset %.40q; choose from %s", a.Preset, preset.Names())
	case a.Preset != "" && a.Takes(events.RoleImplementer):
		return errors.New("roles has implementer, but a preset cannot change files; use test_first with a coding agent's command")
	case preset.Find(a.Preset).IsLinter() && a.hasRoleOtherThan(events.RoleJudge):
		return errors.New("a linter can only be a judge; remove roles")
	case len(a.Roles)+len(a.Judges) == 0 && a.TestFirst == nil && a.Preset == "":
		return errors.New("roles is missing; say what the agent does, as in roles: [judge]")
	case a.Takes(events.RoleImplementer) && cmp.Or(a.Anthropic, a.OpenAI) != nil:
		return errors.New("roles has implementer, but a model alone cannot change files; use test_first with a coding agent's command")
	case a.TestFirst != nil && (len(a.Judges) > 0 || a.hasRoleOtherThan(events.RoleImplementer)):
		return errors.New("test_first is only for the implementer; give the other roles to another agent")
	case !slices.Contains([]string{"", "json", InputPrompt}, a.Input):
		return fmt.Errorf("input is %.40q; choose json or prompt", a.Input)
	case a.Anthropic != nil && cmp.Or(a.Anthropic.MaxTokensField, a.Anthropic.ResponseFormat) != "":
		return errors.New("max_tokens_field and response_format are only for openai; remove them from anthropic")
	case a.BothOrders != nil && (len(a.BothOrders) != 2 || events.Fold(a.BothOrders[0]) == events.Fold(a.BothOrders[1])):
		return errors.New("both_orders needs the names of two members of the context, as in both_orders: [a, b]")
	case a.Parallel < 0:
		return fmt.Errorf("parallel is %d; give 1 or more", a.Parallel)
	}
	return cmp.Or(events.CheckName("name", a.Name),
		At(checkNames(a.Roles, checkRole), "roles"), At(checkNames(a.Judges, events.CheckJudge), "judges"),
		At(checkNames(a.Pipelines, events.CheckPipeline), "pipelines"),
		At(a.Anthropic.check(), "anthropic"), At(a.OpenAI.check(), "openai"), At(a.TestFirst.check(), "test_first"), At(a.Price.check(), "price"))
}

func checkRole(name string) error {
	if !events.Role(events.Fold(name)).Valid() {
		return fmt.Errorf("there is no role %.40q; choose from judge, owner, user, implementer, synthesizer and verifier", name)
	}
	return nil
}

func (m *Model) check() error {
	const mostRetries = 10
	if m == nil {
		return nil
	}
	switch base, err := url.Parse(m.BaseURL); {
	case m.Model == "":
		return errors.New("model is missing; give the model's name in the API")
	case m.BaseURL == "" && m.APIKey == "":
		return errors.New(`api_key is missing; read it from the environment, as in api_key: "${API_KEY}"`)
	case m.BaseURL != "" && (err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https"):
		return errors.New("base_url is not a URL; write it like https://models.example.com/v1")
	case m.MaxTokens < 0:
		return fmt.Errorf("max_tokens is %d; give 1 or more", m.MaxTokens)
	case !slices.Contains([]string{"", "max_completion_tokens", "max_tokens"}, m.MaxTokensField):
		return fmt.Errorf("max_tokens_field is %.40q; choose max_completion_tokens or max_tokens", m.MaxTokensField)
	case !slices.Contains([]string{"", "json_schema", "json_object", "none"}, m.ResponseFormat):
		return fmt.Errorf("response_format is %.40q; choose json_schema, json_object or none", m.ResponseFormat)
	case m.Retries != nil && (*m.Retries < 0 || *m.Retries > mostRetries):
		return fmt.Errorf("retries is %d; give from 0 to %d", *m.Retries, mostRetries)
	}
	return nil
}

func (t *TestFirst) check() error {
	if t != nil && (len(t.Test) == 0 || len(t.WriteTest) == 0 || len(t.Change) == 0) {
		return errors.New("give all three of test, write_test and change, each a command such as [make, test]")
	}
	return nil
}
