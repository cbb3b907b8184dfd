// Package ignorefile reads the file in which a repository excuses findings from the code_review policy.
package ignorefile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/internal/lib/textfile"
)

// Name is the file's name, at the repository's root.
const Name = ".gavel-ignore.yaml"

const maxBytes = 256 << 10

type entry struct {
	Finding literal `yaml:"finding"`
	Tool    literal `yaml:"tool"`
	Rule    literal `yaml:"rule"`
	Path    literal `yaml:"path"`
	Reason  literal `yaml:"reason"`
	Expires literal `yaml:"expires"`
}

// literal is a value as it was typed. YAML would read ids such as 00123456 and 12e45678 as numbers.
type literal string

func (l *literal) UnmarshalYAML(node ast.Node) error {
	switch node := node.(type) {
	case *ast.LiteralNode:
		*l = literal(node.Value.Value)
	case *ast.AnchorNode:
		return l.UnmarshalYAML(node.Value)
	case *ast.NullNode:
	case ast.ScalarNode:
		*l = literal(node.GetToken().Value)
	default:
		return fmt.Errorf("line %d: give one value here, and write another entry for each further one", node.GetToken().Position.Line)
	}
	*l = literal(strings.TrimSpace(string(*l)))
	return nil
}

// Parse reads a YAML list of rules. A file with none is valid.
func Parse(data []byte) ([]codereview.Ignore, error) {
	if len(data) > maxBytes {
		return nil, errors.New("the file is larger than 256 KiB, which is the limit; join some rules with *")
	}
	text, err := textfile.Read(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var entries []entry
	if err := yaml.UnmarshalWithOptions([]byte(strings.ReplaceAll(string(text), "\r\n", "\n")), &entries, yaml.Strict()); err != nil {
		return nil, fmt.Errorf("%.300s; write a list whose entries have finding, tool, rule, path, reason and expires", yaml.FormatError(err, false, false))
	}
	rules := make([]codereview.Ignore, len(entries))
	for i, e := range entries {
		rules[i] = codereview.Ignore{
			Finding: string(e.Finding), Tool: string(e.Tool), Rule: string(e.Rule), Path: string(e.Path),
			Reason: string(e.Reason), Expires: string(e.Expires),
		}
		if err := rules[i].Check(); err != nil {
			return nil, fmt.Errorf("entry %d %w", i+1, err)
		}
	}
	return rules, nil
}
