package reply

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// Markdown returns the verdict of a reply that has none in JSON. A reply with findings
// and no verdict word gives a verdict without one, which only some policies accept.
func (t *Text) Markdown() (*events.Verdict, error) {
	stated, err := t.statement(false)
	if err != nil {
		return nil, err
	}
	if stated.word == "" && slices.ContainsFunc(t.lines, func(l line) bool { return reportFooter.MatchString(l.raw) }) {
		return nil, ErrNoVerdict
	}
	v := t.fields(stated.word)
	if v.Verdict == "" && !t.isListOfFindings(v.Findings) {
		return nil, t.missingVerdict()
	}
	if v.Verdict == "" && v.Findings == nil {
		v.Findings = []events.Finding{} // empty means that the judge found nothing; nil means that it gave no list
	}
	return v, t.checkDoubts(v, max(stated.line, 1), false)
}

// fields reads everything but the verdict word.
func (t *Text) fields(word string) *events.Verdict {
	v := &events.Verdict{Verdict: word}
	var reasoning []string
	var loose []events.Finding
	for _, s := range t.sections {
		switch s.name {
		case sectionReasoning:
			reasoning = append(reasoning, s.text())
			loose = append(loose, s.looseFindings()...)
		case sectionFindings:
			v.Findings = append(v.Findings, s.findings()...)
		case sectionSuggestions:
			v.Suggestions = append(v.Suggestions, s.findings()...)
		case sectionStrengths:
			v.Strengths = append(v.Strengths, s.plainPoints()...)
		case sectionJudge:
			v.Judge = strings.Trim(s.firstLine(), "*_` ")
		case sectionScore:
			v.Score = scoreIn(s.firstLine())
			loose = append(loose, s.looseFindings()...)
		default:
			loose = append(loose, s.looseFindings()...)
		}
	}
	// In an approval, a place alone does not make a finding, because an approval also cites places just to describe the change.
	placeSuffices := len(v.Findings) == 0 && events.StanceOf(word) != events.StanceApproves
	for _, f := range loose {
		if f.Severity != "" || placeSuffices {
			v.Findings = append(v.Findings, f)
		}
	}
	v.Reasoning = strings.Join(reasoning, "\n\n")
	return v
}

var noIssues = regexp.MustCompile(`(?i)^\W*(?:code review\W*)?(?:i found no|no) (?:\w+ )?(?:issues|findings|problems|bugs)(?: (?:were )?found)?[*_]*(?:[.!]|$)`)

// reportFooter matches the last line of gavel's own reports. They list findings and are often saved beside verdicts, but must not count as one.
var reportFooter = regexp.MustCompile(`^gavel · \S+ policy v\d`)

// isListOfFindings tells a review with no verdict word from any other document.
func (t *Text) isListOfFindings(findings []events.Finding) bool {
	if len(findings) > 0 {
		return slices.ContainsFunc(findings, func(f events.Finding) bool { return f.Line > 0 || f.Severity != "" })
	}
	text := ownText(t.lines)
	saysNone := slices.ContainsFunc(t.sections, func(s section) bool { return s.name == sectionFindings && s.severity == "" && s.hasText })
	return (saysNone || noIssues.MatchString(text)) && len(text) < 500 && !contrast.MatchString(text)
}

var outOfTen = regexp.MustCompile(`^[*_ ]*(\d{1,2}(?:\.\d+)?)[*_ ]*(?:(?:/|out of) ?10[*_ .]*)?$`)

// scoreIn reads "7" or "7/10". It ignores a score on another scale.
func scoreIn(text string) *float64 {
	if found := outOfTen.FindStringSubmatch(text); found != nil {
		if score, err := strconv.ParseFloat(found[1], 64); err == nil && score <= 10 {
			return &score
		}
	}
	return nil
}

// Answer is a verdict that a reply gives in JSON.
type Answer struct {
	Object  *jsondoc.Node
	Verdict *events.Verdict
	Line    int
	Quoted  bool
}

// Choose compares one judge's answers with each other and with the prose, and returns the index of the one
// that counts. The index is -1 if the verdict in the Markdown counts instead.
func (t *Text) Choose(answers []Answer) (int, error) {
	stated, err := t.statement(true)
	if err != nil {
		return -1, err
	}
	chosen := -1
	for i, a := range answers {
		switch {
		case a.Quoted && events.StanceOf(a.Verdict.Verdict) != events.StanceRejects:
			// Ignore a quoted approval. Keep a quoted rejection, in case it is really the judge's own and only looks like a quotation.
		case stated.word != "" && a.Verdict.Verdict != "" && !agree(stated.word, a.Verdict.Verdict):
			return -1, errSecondVerdict(a.Line, a.Verdict.Verdict, stated.word)
		case chosen < 0:
			chosen = i
		case !repeats(answers[chosen].Verdict, a.Verdict):
			return -1, errorAt(a.Line, "this is a second verdict, and it differs from the one on line %d; give one", answers[chosen].Line)
		}
	}
	if chosen < 0 && stated.word == "" {
		return -1, errQuoted(answers[0].Line)
	}
	if chosen < 0 {
		return -1, nil
	}
	answer := answers[chosen]
	t.complete(answer, stated.word)
	if doubt := objectionIn(ownWords(answer.Object.Get("summary").Text())); doubt != "" && events.StanceOf(answer.Verdict.Verdict) == events.StanceApproves {
		return -1, errContradiction(answer.Line, doubt)
	}
	return chosen, t.checkDoubts(answer.Verdict, answer.Line, true)
}

// repeats reports whether the second verdict adds nothing to the first.
func repeats(first, second *events.Verdict) bool {
	a, _ := json.Marshal(events.Verdict{Findings: first.Findings, Items: first.Items, Score: first.Score})
	b, _ := json.Marshal(events.Verdict{Findings: second.Findings, Items: second.Items, Score: second.Score})
	return agree(first.Verdict, second.Verdict) && (string(a) == string(b) || string(b) == "{}")
}

// complete adds to a JSON answer what only the prose says: the verdict word, and any findings that are worse than the answer's.
func (t *Text) complete(a Answer, word string) {
	if len(a.Verdict.Items) > 0 || !t.HasProse() {
		return
	}
	if a.Verdict.Verdict == "" && word != "" {
		a.Verdict.Verdict = word
		a.Object.SetText("verdict", word)
	}
	listed := worst(a.Verdict.Findings).Rank()
	hadNone := len(a.Verdict.Findings) == 0
	for _, f := range t.fields("approve").Findings {
		if hadNone || f.Severity.Rank() > listed {
			// A finding is plain data, so it can be written as JSON and read back.
			data, _ := json.Marshal(f)
			node, _ := jsondoc.Parse(data)
			appendFinding(a.Object, node)
			a.Verdict.Findings = append(a.Verdict.Findings, f)
		}
	}
}

// CheckAnswer checks a JSON answer other than a verdict, such as an owner's choice. It is refused if it is quoted or the prose withdraws it.
func (t *Text) CheckAnswer() error {
	for _, block := range t.JSON {
		if block.Quoted {
			return errorAt(block.Line, "the JSON is quoted or given as an example; give the answer alone")
		}
		if err := t.checkDoubts(&events.Verdict{Verdict: events.VerdictAbstain}, block.Line, true); err != nil {
			return err
		}
	}
	return nil
}
