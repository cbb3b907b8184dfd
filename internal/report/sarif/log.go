package sarif

import "github.com/gavel/gavel/events"

// Log is a whole SARIF file.
type Log struct {
	Schema  string `json:"$schema"`
	Version string `json:"version"`
	Runs    []run  `json:"runs"`
}

// The part of SARIF 2.1.0 that gavel writes.
type (
	run struct {
		Tool              tool           `json:"tool"`
		AutomationDetails automation     `json:"automationDetails"`
		Invocations       []invocation   `json:"invocations"`
		Results           []result       `json:"results"`
		Properties        *runProperties `json:"properties,omitempty"`
	}
	tool struct {
		Driver driver `json:"driver"`
	}
	driver struct {
		Name           string `json:"name"`
		InformationURI string `json:"informationUri"`
		Rules          []rule `json:"rules"`
	}
	rule struct {
		ID               string         `json:"id"`
		ShortDescription message        `json:"shortDescription"`
		FullDescription  message        `json:"fullDescription"`
		Help             message        `json:"help"`
		Properties       ruleProperties `json:"properties,omitzero"`
	}
	automation struct {
		ID string `json:"id"`
	}
	invocation struct {
		ExecutionSuccessful bool           `json:"executionSuccessful"`
		Notifications       []notification `json:"toolExecutionNotifications,omitempty"`
	}
	notification struct {
		Level   string  `json:"level"`
		Message message `json:"message"`
	}
	message struct {
		Text string `json:"text"`
	}
	result struct {
		RuleID           string           `json:"ruleId"`
		RuleIndex        int              `json:"ruleIndex"`
		Level            string           `json:"level"`
		Message          message          `json:"message"`
		Locations        []location       `json:"locations"`
		RelatedLocations []location       `json:"relatedLocations,omitempty"`
		Fingerprints     fingerprints     `json:"partialFingerprints"`
		BaselineState    string           `json:"baselineState,omitempty"`
		Properties       resultProperties `json:"properties"`
	}
	fingerprints struct {
		Gavel  string `json:"gavel/v1"`
		GitHub string `json:"primaryLocationLineHash,omitempty"`
	}
	location struct {
		Physical physicalLocation `json:"physicalLocation"`
	}
	physicalLocation struct {
		Artifact artifactLocation `json:"artifactLocation"`
		Region   region           `json:"region"`
	}
	artifactLocation struct {
		URI string `json:"uri"`
	}
	region struct {
		StartLine int `json:"startLine"`
		EndLine   int `json:"endLine,omitzero"`
	}
)

// The property bags, which hold what SARIF has no field for.
type (
	runProperties struct {
		Review   string      `json:"review"`
		Policy   string      `json:"policy"`
		Outcome  string      `json:"outcome"`
		Gate     events.Gate `json:"gate"`
		Reason   string      `json:"reason"`
		Degraded bool        `json:"degraded"`
	}
	ruleProperties struct {
		Tags             []string `json:"tags"`
		SecuritySeverity string   `json:"security-severity,omitempty"`
	}
	resultProperties struct {
		ID     string `json:"id"`
		Review string `json:"review"`
		// Priority keeps critical apart from high when gavel reads the file again. SARIF's level is error for both.
		Priority         events.Level `json:"priority"`
		MustFix          bool         `json:"mustFix"`
		Judges           []string     `json:"judges"`
		Confidence       float64      `json:"confidence,omitzero"`
		SecuritySeverity string       `json:"security-severity,omitempty"`
	}
)
