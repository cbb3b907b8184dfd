package reply

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// VerdictKeys are the names under which judges give their verdict. "overall_correctness" is Codex's.
var VerdictKeys = []string{"verdict", "final_verdict", "finalVerdict", "overall_verdict", "overallVerdict", "overall_correctness"}

// decisionKeys are members that may or may not hold a conclusion. They can contradict an approval, but never count as one.
var decisionKeys = []string{"decision", "final_decision", "finaldecision", "overall_decision", "recommendation", "vote", "status", "state", "result", "outcome", "conclusion", "action", "event", "correction"}

// ReadJSON reads a verdict that a judge wrote as JSON. It edits the object to use the names of a verdict event,
// so that the object can be sent as it is, including the members that gavel does not know.
func ReadJSON(object *jsondoc.Node) (*events.Verdict, error) {
	if !object.IsObject() {
		return nil, errors.New(`a verdict must be an object such as {"judge": "…", "verdict": "approve"}`)
	}
	if err := checkNames(object); err != nil {
		return nil, err
	}
	if err := readVerdictKeys(object); err != nil {
		return nil, err
	}
	copyText(object, "model", "model_used")
	copyText(object, "reasoning", "overall_explanation")
	ReadExplanations(object)
	gatherFindings(object)
	for _, name := range []string{"findings", "keyConcerns", "issues", "suggestions"} {
		readTaggedTexts(object, name)
		for _, finding := range object.Get(name).Elements() {
			if err := checkNames(finding); err != nil {
				return nil, err
			}
			respellFinding(finding)
		}
	}
	if err := CheckOtherMembers(object); err != nil {
		return nil, err
	}
	v := new(events.Verdict)
	if err := v.UnmarshalJSON(object.JSON()); err != nil {
		return nil, err
	}
	// Skip this check for an object about one item of a data set. Its lists are often part of the item, and not findings.
	if len(v.Findings)+len(v.Items) == 0 && v.Verdict != events.VerdictFailed && !object.Has("item") {
		if name := unreadList(object, 0); name != "" {
			return nil, fmt.Errorf(`the verdict has no findings, but %.60q is a list that gavel does not read; put findings under "findings", or leave the list out`, name)
		}
	}
	if name := unreadFinding(object, worst(v.Findings)); name != "" && !object.Has("item") {
		return nil, fmt.Errorf(`%.60q holds a severe finding that gavel does not read; put it under "findings", or leave it out`, name)
	}
	return v, nil
}

// checkNames refuses two member names that differ only in case, since gavel would silently read only one of them.
func checkNames(object *jsondoc.Node) error {
	seen := map[string]bool{}
	for name := range object.Members() {
		if seen[events.Fold(name)] {
			return fmt.Errorf("%.80q is given twice in one object; keep one", events.Fold(name))
		}
		seen[events.Fold(name)] = true
	}
	return nil
}

// readVerdictKeys moves the verdict word to the member "verdict". A "final_verdict" alone is refused, because
// reports of earlier decisions use that name too, and must not be counted as votes.
func readVerdictKeys(object *jsondoc.Node) error {
	word := ""
	for _, key := range VerdictKeys {
		next, err := readJSONWord(object.Get(key).Text())
		switch {
		case err != nil:
			return err
		case next == "":
		case word == "" && key != "verdict" && key != "overall_correctness":
			return fmt.Errorf(`%q may be a judge's verdict or an earlier decision; call it "verdict" if it is a judge's, or else leave the file out`, key)
		case word == "":
			word = next
		case !agree(events.Fold(word), events.Fold(next)):
			return fmt.Errorf("%q is %.60q, which contradicts the verdict %.60q; keep one", key, next, word)
		}
	}
	if word != "" && word != object.Get("verdict").Text() {
		object.SetText("verdict", word)
	}
	return nil
}

// readJSONWord reads a verdict word that has a remark after it, by the rules for Markdown. It leaves any other label to the policy.
func readJSONWord(text string) (string, error) {
	folded := events.Fold(text)
	switch {
	case folded == "patch is correct":
		return "approve", nil
	case folded == "patch is incorrect":
		return "reject", nil
	case events.StanceOf(text) != events.StanceUnknown:
		return text, nil
	case choices.MatchString(folded), placeholder.MatchString(folded):
		return readWord(text)
	}
	if word, _ := cutWord(trimSymbols(folded)); verdictStem.MatchString(word) && events.StanceOf(word) != events.StanceUnknown {
		return readWord(answerOfField(text))
	}
	return text, nil
}

// CheckOtherMembers looks at the members that gavel does not otherwise read, if the verdict could pass a gate.
// A member that reports a failure makes the verdict failed. A member that rejects is an error, unless there is no verdict word.
func CheckOtherMembers(object *jsondoc.Node) error {
	word := object.Get("verdict").Text()
	if word != "" && !events.StanceOf(word).Approves() || object.Has("items") {
		return nil
	}
	if cause := failureIn(object); cause != "" {
		object.SetText("verdict", events.VerdictFailed).SetText("reasoning", cause)
		return nil
	}
	name := rejectingMember(object)
	for outer, member := range object.Members() {
		if inner := rejectingMember(member); inner != "" && slices.Contains([]string{"review", "result", "summary", "final", "output", "response", "answer", "decision", "correction"}, events.Fold(outer)) {
			name = outer + "." + inner
		}
	}
	switch {
	case name == "":
	case word == "":
		object.SetText("verdict", "reject")
	default:
		return fmt.Errorf("%.60q rejects, which contradicts the verdict %.60q; keep one", name, word)
	}
	return nil
}

// Rejects reports whether an object that is not a verdict still rejects the work, in a member such as "decision".
func Rejects(object *jsondoc.Node) bool {
	name := events.Fold(rejectingMember(object))
	return name != "" && !slices.Contains([]string{"status", "state", "result", "outcome", "action", "event", "passed", "pass"}, name)
}

// rejectingMember returns the name of a member such as "decision": "reject" or "approved": false, or "".
func rejectingMember(object *jsondoc.Node) string {
	for name, member := range object.Members() {
		key := events.Fold(name)
		value := member.Text()
		isDecision := slices.Contains(decisionKeys, key) || strings.HasSuffix(key, "verdict") && !earlierVerdict.MatchString(strings.ReplaceAll(key, "_", " ")) && !strings.HasPrefix(key, "expected")
		if isDecision && (events.StanceOf(value) == events.StanceRejects || startsWithRejection(value) && !strings.HasPrefix(events.Fold(value), "no,")) {
			return name
		}
		yes, isAnswer := yesOrNoWords[events.Fold(value)]
		if !isAnswer {
			continue
		}
		if (key == "can_merge" || key == "should_merge" || key == "merge") && !yes {
			return name
		}
		stance := events.StanceOf(strings.TrimPrefix(strings.TrimPrefix(key, "is_"), "should_"))
		decides := verdictStem.MatchString(strings.ReplaceAll(key, "_", " ")) || key == "pass" || key == "passed"
		if decides && (stance.Approves() && !yes || stance == events.StanceRejects && yes) {
			return name
		}
	}
	return ""
}

var yesOrNoWords = map[string]bool{"true": true, "yes": true, "false": false, "no": false, "0": false}

// unreadList returns the name of a list that may hold findings and that a verdict event has no place for, or "".
func unreadList(object *jsondoc.Node, depth int) string {
	const deepest = 3
	for name, member := range object.Members() {
		if depth == 0 && slices.Contains([]string{"suggestions", "strengths"}, events.Fold(name)) {
			continue
		}
		namedAsFindings := depth > 0 && (findingsLabel.MatchString(events.Fold(name)) || severityOfLabel(events.Fold(name)).Rank() >= events.High.Rank())
		if member.IsArray() && slices.ContainsFunc(member.Elements(), func(element *jsondoc.Node) bool { return element.IsObject() || namedAsFindings }) {
			return name
		}
		if depth < deepest && member.IsObject() {
			if inner := unreadList(member, depth+1); inner != "" {
				return name + "." + inner
			}
		}
	}
	return ""
}

// settledList matches the names of lists whose findings no longer apply, such as "resolved_issues".
var settledList = regexp.MustCompile(`(?i)(?:^|[_ -])(?:resolved|fixed|addressed|dismissed|suppressed|ignored|previous|prior|false)`)

// unreadFinding looks in the members that gavel does not read for a high or critical finding worse than listed. It returns that member, or "".
func unreadFinding(object *jsondoc.Node, listed events.Level) string {
	for name, member := range object.Members() {
		if slices.Contains([]string{"findings", "keyconcerns", "issues", "suggestions", "strengths"}, events.Fold(name)) || settledList.MatchString(name) {
			continue
		}
		for _, element := range member.Elements() {
			level, _ := events.ParseLevel(element.Get("severity").Text())
			if IsFinding(element) && level.Rank() >= events.High.Rank() && level.Rank() > listed.Rank() {
				return name
			}
		}
	}
	return ""
}

// ReadExplanations takes an "explanation", which the prompts' schemas ask for, as the reasoning of an answer and of each of its items.
func ReadExplanations(object *jsondoc.Node) {
	copyText(object, "reasoning", "explanation")
	for _, item := range object.Get("items").Members() {
		copyText(item, "reasoning", "explanation")
	}
}

// copyText fills a member that is absent from the first of the others that has a text.
func copyText(object *jsondoc.Node, name string, others ...string) {
	for _, other := range others {
		if object.Get(name) == nil && object.Get(other).Text() != "" {
			object.Set(name, object.Get(other))
		}
	}
}
