package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// parseJSON is for text from the network. The YAML parser is not used, because aliases can make a small text huge.
func parseJSON(text []byte) (*node, error) {
	if !json.Valid(text) {
		return nil, &problem{line: 1, err: errors.New("not valid JSON")}
	}
	r := jsonReader{decoder: jsontext.NewDecoder(bytes.NewReader(text)), text: text, line: 1}
	root, err := r.node()
	if err != nil {
		return nil, &problem{line: r.line, err: fmt.Errorf("not valid JSON: %.200s", err.Error())}
	}
	return root, nil
}

type jsonReader struct {
	decoder *jsontext.Decoder
	text    []byte
	// line is the line number of the byte at offset.
	line   int
	offset int64
}

func (r *jsonReader) node() (*node, error) {
	token, err := r.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	r.line += bytes.Count(r.text[r.offset:r.decoder.InputOffset()], []byte("\n"))
	r.offset = r.decoder.InputOffset()
	n := &node{line: r.line}
	switch token.Kind() {
	case 'n':
		return n, nil
	case '[':
		n.kind = list
	case '{':
		n.kind = mapping
	default:
		return &node{kind: scalar, line: r.line, text: token.String(), plain: token.Kind() != '"'}, nil
	}
	for r.decoder.PeekKind() != ']' && r.decoder.PeekKind() != '}' {
		key := new(node)
		if n.kind == mapping {
			key, err = r.node()
		}
		if err != nil {
			return nil, err
		}
		child, err := r.node()
		if err != nil {
			return nil, err
		}
		child.key = key.text
		n.children = append(n.children, child)
	}
	_, err = r.decoder.ReadToken()
	return n, err
}
