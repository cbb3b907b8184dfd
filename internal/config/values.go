package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// Names is a list of names. The file may give a single name instead of a list.
type Names []string

// JSON is any value, kept as JSON for someone else to validate.
type JSON json.RawMessage

// unsetError is the name of an environment variable that the file refers to, but that is not set.
type unsetError string

func (name unsetError) Error() string {
	return fmt.Sprintf("the environment variable %s is not set; set it, or write $${%[1]s} for the text itself", string(name))
}

var variable = regexp.MustCompile(`\$?\$\{[A-Za-z_]\w*\}`)

// scalar returns the text with ${NAME} read from the environment. That is done
// after parsing, so that a variable's value cannot add keys.
func (n *node) scalar() (text string, err error) {
	if n.kind != scalar {
		return "", errors.New("expected a single value")
	}
	if n.literal {
		return n.text, nil
	}
	text = variable.ReplaceAllStringFunc(n.text, func(match string) string {
		if strings.HasPrefix(match, "$$") {
			return match[1:]
		}
		name := match[2 : len(match)-1]
		value, set := os.LookupEnv(name)
		if !set {
			err = unsetError(name)
		}
		return value
	})
	return text, err
}

func (n *node) appendJSON(out []byte) (_ []byte, err error) {
	switch n.kind {
	case null:
		return append(out, "null"...), nil
	case scalar:
		text, err := n.scalar()
		if literal := strings.ToLower(text); n.plain && json.Valid([]byte(literal)) {
			return append(out, literal...), err
		}
		var number float64
		if _, bad := fmt.Sscan(text, &number); n.plain && bad == nil && json.Valid(fmt.Append(nil, number)) {
			return fmt.Append(out, number), err
		}
		return appendQuoted(out, text), err
	}
	brackets := map[kind]string{list: "[]", mapping: "{}"}[n.kind]
	out = append(out, brackets[0])
	for i, child := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == mapping {
			out = append(appendQuoted(out, child.key), ':')
		}
		out, err = child.appendJSON(out)
		if err != nil {
			return nil, err
		}
	}
	return append(out, brackets[1]), nil
}

func appendQuoted(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string always marshals
	return append(out, quoted...)
}
