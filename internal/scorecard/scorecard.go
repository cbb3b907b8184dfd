package scorecard

import "github.com/gavel/gavel/events"

// Scorecard is what a history shows of a panel and its judges. A figure that cannot be known is nil.
type Scorecard struct {
	// Pipeline is empty for a vote table.
	Pipeline string `json:"pipeline,omitempty"`
	Reviews  int    `json:"reviews"`
	// Partial says that these are the most recent reviews, and that there may be older ones.
	Partial  bool `json:"partial"`
	Labelled int  `json:"labelled"`
	// Unusable counts the labels that mean nothing under their review's policy.
	Unusable int `json:"unusable_labels"`
	// Judges are sorted by the low end of their accuracy's interval, highest first, and then by their number of votes.
	Judges []Judge `json:"judges"`
	Panel  Panel   `json:"panel"`
	// LabelNext is a few reviews that are worth a label.
	LabelNext []Suggestion `json:"label_next,omitempty"`
}

// Judge is one judge's record.
type Judge struct {
	Judge string `json:"judge"`
	// Seats counts the judge's reviews: the next four fields, plus the reviews that closed early without it.
	Seats     int `json:"seats"`
	Votes     int `json:"votes"`
	Failed    int `json:"failed"`
	Abstained int `json:"abstained"`
	TimedOut  int `json:"timed_out"`
	// Response is the time from a review's opening to the judge's vote.
	Response *Response `json:"response"`
	// Agreement is the share, from 0 to 1, of the other judges' votes on the same things that matched its own.
	Agreement *float64 `json:"agreement"`
	// Decisive counts the reviews whose result would have been different without it.
	Decisive int `json:"decisive"`
	// Contradictions is the share of the pairs that it judged in both orders on which its two votes differed.
	Contradictions *Rate `json:"contradictions,omitempty"`
	// Versions has a separate record for each model and prompt that the judge has used.
	Versions []Version `json:"versions,omitempty"`
	// Accuracy is over its votes on labelled reviews.
	Accuracy *Rate `json:"accuracy"`
	// Precision is the share of its checked findings in code reviews that were real.
	Precision *Rate `json:"precision,omitempty"`
	// Usage is the total usage of its verdicts.
	Usage *events.Usage `json:"usage,omitempty"`
}

// Response is a judge's response time, in seconds.
type Response struct {
	Median float64 `json:"median_seconds"`
	P95    float64 `json:"p95_seconds"`
}

// Panel is the record of the judges together.
type Panel struct {
	// Alpha is Krippendorff's: 1 for full agreement, and 0 for no more than chance gives.
	Alpha *float64 `json:"alpha"`
	// Accuracy is over the labelled reviews. Undecided counts those with no result, which count as wrong,
	// except that a tie in a table counts as its chance of being right.
	Accuracy  *Rate `json:"accuracy"`
	Undecided int   `json:"undecided"`
	// OnDisputed is its accuracy on the reviews that were picked for labelling as disputed.
	OnDisputed *Rate `json:"on_disputed,omitempty"`
	// Best compares the panel with the first of Scorecard.Judges.
	Best *Best `json:"best_judge"`
	// ErrTogether are the pairs whose mistakes coincide beyond chance, the closest first; at most ten.
	ErrTogether []Pair `json:"err_together"`
	// Usage is the total usage of all the judges.
	Usage *events.Usage `json:"usage,omitempty"`
}

// Best is the best judge beside the panel, on the labelled reviews on which that judge voted.
type Best struct {
	Judge    string `json:"judge"`
	Accuracy Rate   `json:"accuracy"`
	Panel    Rate   `json:"panel_accuracy"`
	// PanelWorse is set if the panel was right less often. Clear is set if the gap, in either direction, is too large to be chance.
	PanelWorse bool `json:"panel_worse"`
	Clear      bool `json:"clear"`
}

// Pair is two judges who tend to be wrong on the same reviews.
type Pair struct {
	Judges [2]string `json:"judges"`
	// Reviews counts the labelled reviews on which both voted. Expected is what BothWrong would be if the judges were independent.
	Reviews   int     `json:"reviews"`
	BothWrong int     `json:"both_wrong"`
	Expected  float64 `json:"expected"`
	// Correlation is the phi coefficient of their mistakes.
	Correlation float64 `json:"correlation"`
}
