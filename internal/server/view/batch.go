package view

import (
	"fmt"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/batch"
	"github.com/gavel/gavel/internal/report"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Batch is a batch and its result.
type Batch struct {
	*events.Batch
	State  Badge       `json:"state"`
	Result BatchResult `json:"result"`
}

// BatchResult is the result that `gavel wait --batch` gives by default, when every review must pass.
type BatchResult struct {
	// Gate is empty until the batch has ended.
	Gate events.Gate `json:"gate,omitempty"`
	// PassRate is the share that passed, of the reviews that joined or were expected to. Percent is the same as text, rounded down.
	PassRate float64        `json:"pass_rate"`
	Percent  string         `json:"percent"`
	Interval batch.Interval `json:"interval"`
	// Absent counts the expected reviews that have not joined.
	Absent int    `json:"absent"`
	Text   string `json:"text"`
}

// BatchOf returns a batch with its result.
func BatchOf(b *events.Batch) Batch {
	judged := batch.Judge(b, 1)
	result := BatchResult{PassRate: judged.PassRate, Percent: batch.Percent(judged.PassRate), Interval: judged.Interval, Absent: max(b.Expected-b.Reviews, 0)}
	if b.Trigger == "" {
		result.Text = fmt.Sprintf("%s of %d reviews have passed so far.", result.Percent, b.Reviews+result.Absent)
		return Batch{b, Badge{"Running", Busy}, result}
	}
	result.Gate = judged.Gate
	result.Text = resultText(judged)
	return Batch{b, resultState(judged.Gate), result}
}

// Comparison is a batch's result against a baseline.
type Comparison struct {
	*batch.Result
	State Badge  `json:"state"`
	Text  string `json:"text"`
	// Figures are the baseline's, in the words of `gavel wait`.
	Figures ComparisonFigures `json:"figures"`
}

// ComparisonFigures are texts such as "92%", "-4.00 points" and "-4.00 points, p = 0.011".
type ComparisonFigures struct {
	Percent string `json:"percent"`
	Change  string `json:"change"`
	Paired  string `json:"paired"`
}

// ComparisonOf takes a result that has a baseline.
func ComparisonOf(r *batch.Result) Comparison {
	figures := ComparisonFigures{batch.Percent(r.Baseline.PassRate), r.Change(), r.Baseline.Paired.String()}
	return Comparison{r, resultState(r.Gate), resultText(r), figures}
}

func resultText(r *batch.Result) string {
	if absent := r.Expected - r.Reviews; absent > 0 {
		return fmt.Sprintf("%s. %d of the expected reviews never came.", r.Summary(), absent)
	}
	return r.Summary() + "."
}

func resultState(gate events.Gate) Badge {
	if gate == events.GateNone {
		return Badge{"No decision", doc.Warning}
	}
	return Badge{report.CapitalPhrase(string(gate)), report.GateTone(gate)}
}
