package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"

	"github.com/gavel/gavel/aggregate"
)

// PipelineDocument is one pipeline's settings in a file of their own: the keys of a pipeline in the configuration file, and a version.
type PipelineDocument struct {
	// Version is the one that the settings are based on, or 0.
	Version int `yaml:"version"`
	Pipeline
}

// ParsePipeline reads YAML or JSON. It reads no environment variable, because settings are shown to others.
// It does not check that the settings are valid, because the service does that.
func ParsePipeline(path, text string) (settings aggregate.Pipeline, version int, err error) {
	file := source{path: path, text: text}
	if json.Valid([]byte(text)) {
		file.text = "" // skip blameWhitespace, since JSON may be indented with tabs
		file.root, err = parseJSON([]byte(text))
	} else {
		file.root, err = parseTree(text)
	}
	if err == nil && file.root.kind == null {
		return settings, 0, fmt.Errorf("%s holds no settings; give keys such as `judges: [a, b]`, or {} for the defaults", path)
	}
	var document PipelineDocument
	if err == nil {
		err = decodeLiterally(file.root, &document)
	}
	if err != nil {
		return settings, 0, file.explain(err)
	}
	if document.Version < 0 {
		return settings, 0, fmt.Errorf("%s: version is %d; give the one that `gavel pipeline get` prints, or leave it out", path, document.Version)
	}
	return document.rules(), document.Version, nil
}

func decodeLiterally(root *node, into any) error {
	root.makeLiteral()
	return decoder{uses: func(string) bool { return true }}.decode(root, nil, reflect.ValueOf(into).Elem())
}

func (n *node) makeLiteral() {
	n.literal = true
	for _, child := range n.children {
		child.makeLiteral()
	}
}

// PipelineJSON is a pipeline's settings as JSON, with the keys that they have in the configuration file.
type PipelineJSON aggregate.Pipeline

// MarshalJSON moves the members of Settings up beside the others.
func (p PipelineJSON) MarshalJSON() ([]byte, error) {
	body, err := json.Marshal(aggregate.Pipeline(p))
	var members map[string]json.RawMessage
	if err == nil {
		err = json.Unmarshal(body, &members)
	}
	var settings map[string]json.RawMessage
	if err == nil {
		err = json.Unmarshal(members["settings"], &settings)
	}
	if err != nil {
		return nil, err
	}
	delete(members, "settings")
	maps.Copy(members, settings)
	return json.Marshal(members)
}

// UnmarshalJSON refuses an unknown key, as the configuration file does.
func (p *PipelineJSON) UnmarshalJSON(body []byte) error {
	root, err := parseJSON(body)
	if err == nil && root.kind != mapping {
		return errors.New(`expected an object, such as {"judges": ["a", "b"]}`)
	}
	var pipeline Pipeline
	if err == nil {
		err = decodeLiterally(root, &pipeline)
	}
	if bad, ok := errors.AsType[*problem](err); ok {
		return bad.withoutPlace()
	}
	*p = PipelineJSON(pipeline.rules())
	return err
}
