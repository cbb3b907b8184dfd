package events

import "time"

// BatchOpened is the data of gavel.batch.opened.v1, whose subject attribute is the batch's id.
// Its settings are those of every review in the batch, and its timeout is their one deadline.
type BatchOpened struct {
	Settings
	Title string `json:"title,omitempty"`
	// Reviews is how many will join. Without it, the batch ends at its deadline or once it is sealed.
	Reviews int `json:"reviews,omitzero"`
}

// EventType implements Data.
func (*BatchOpened) EventType() string { return TypeBatchOpened }

// MarshalJSON writes the settings and the rest as one object.
func (b BatchOpened) MarshalJSON() ([]byte, error) {
	type Plain Settings // see Opened.MarshalJSON
	return marshal(struct {
		Plain
		Title   string `json:"title,omitempty"`
		Reviews int    `json:"reviews,omitzero"`
	}{Plain(b.Settings), b.Title, b.Reviews})
}

// UnmarshalJSON reads the data tolerantly.
func (b *BatchOpened) UnmarshalJSON(data []byte) error { return unmarshalAnew(data, b) }

func (b *BatchOpened) read(r *reader) {
	r.members(r.dialect.batchMembers, func(name string) {
		switch name {
		case "title":
			b.Title = r.text()
		case "reviews":
			b.Reviews = r.whole(1)
		default:
			b.readField(r, name)
		}
	})
}

// BatchSealed is the data of gavel.batch.sealed.v1: no more reviews will join.
type BatchSealed struct{}

// EventType implements Data.
func (*BatchSealed) EventType() string { return TypeBatchSealed }

// UnmarshalJSON takes any object.
func (b *BatchSealed) UnmarshalJSON(data []byte) error { return unmarshal(latest, data, b) }

func (*BatchSealed) read(r *reader) { r.object(func(string) {}) }

// Batch is the data of gavel.batch.v1: a batch's one summary, written once its
// last review is decided. Before that, it is the batch's progress.
type Batch struct {
	Pipeline string `json:"pipeline"`
	Batch    string `json:"batch"`
	Title    string `json:"title"`
	Policy   string `json:"policy"`
	// Expected is the number of reviews that the batch was opened for, or 0.
	Expected int `json:"expected"`
	// Reviews is how many have joined, and Decided how many of those are decided.
	Reviews  int `json:"reviews"`
	Decided  int `json:"decided"`
	Degraded int `json:"degraded"`
	// Gates and Outcomes count the decisions.
	Gates    map[Gate]int   `json:"gates"`
	Outcomes map[string]int `json:"outcomes"`
	// Judges has the first 100 judges.
	Judges   []BatchJudge `json:"judges"`
	OpenedAt time.Time    `json:"opened_at"`
	Deadline time.Time    `json:"deadline"`
	// Trigger is TriggerAll or TriggerTimeout. It and FinishedAt are set once the batch has ended.
	Trigger    Trigger   `json:"trigger,omitempty"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
	Truncated  bool      `json:"truncated"`
}

// EventType implements Data.
func (*Batch) EventType() string { return TypeBatch }

// BatchJudge is how far one judge has come in a batch.
type BatchJudge struct {
	Judge string `json:"judge"`
	// Heard counts the reviews that have a verdict from the judge. Missing counts the decisions that lack its vote.
	Heard   int `json:"heard"`
	Missing int `json:"missing"`
}
