package events

import "strings"

// DecodeInboundV1 is DecodeInbound as it reads under version 1 of the core's rules. It is for the core, not for users.
func DecodeInboundV1(header map[string][]string, body []byte) (Event, Data, error) {
	return dialectV1.decodeInbound(header, body)
}

// dialectV1 is released. Stored reviews replay through it, so it must never change.
var dialectV1 = &dialect{
	verdictMembers: strings.Fields(`judge judgename persona verdict reasoning summary_quote findings keyconcerns
		suggestions strengths model prompt_version revision batch score stage aim_score items`),
	answerMembers:  strings.Fields("request by items synthesis error"),
	choiceMembers:  strings.Fields("choice reasoning"),
	findingMembers: strings.Fields("title detail explanation severity category path line evidence suggestion structural"),
	openedMembers:  strings.Fields("title items context previous supersedes revision batch " + settingsMembersV1),
	batchMembers:   strings.Fields("title reviews " + settingsMembersV1),
	labelMembers:   []string{"label"},

	level: parseLevelV1,
	score: parseNumber,
	point: readPointV1,
}

const settingsMembersV1 = "policy judges size quorum require close timeout ask_judges params"

func parseLevelV1(text string) (Level, bool) {
	level := Level(Fold(text))
	return level, level.Rank() > 0
}

// pointV1 has the members that a Point had under rules 1. Later ones are ignored, whatever they hold.
type pointV1 struct {
	ID        string     `json:"id"`
	Title     string     `json:"title"`
	Theme     string     `json:"theme"`
	Priority  Level      `json:"priority"`
	MustFix   bool       `json:"must_fix"`
	Path      string     `json:"path"`
	Line      int        `json:"line"`
	Change    Change     `json:"change"`
	Addresses string     `json:"addresses"`
	Judges    []string   `json:"judges"`
	Sources   []sourceV1 `json:"sources"`
}

type sourceV1 struct {
	Judge      string `json:"judge"`
	Index      int    `json:"index"`
	Text       string `json:"text"`
	Detail     string `json:"detail"`
	Severity   Level  `json:"severity"`
	Category   string `json:"category"`
	Path       string `json:"path"`
	Line       int    `json:"line"`
	Suggestion string `json:"suggestion"`
	Structural bool   `json:"structural"`
}

func readPointV1(data []byte) (Point, error) {
	old, err := unmarshalLoosely[pointV1](data)
	if err != nil {
		return Point{}, err
	}
	known, err := marshal(old)
	if err != nil {
		return Point{}, err
	}
	return unmarshalLoosely[Point](known)
}
