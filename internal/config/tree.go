package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

type kind int

const (
	null kind = iota
	scalar
	list
	mapping
)

// node is a YAML value with its anchors and merge keys resolved.
type node struct {
	kind kind
	line int
	// key is the node's name in its mapping.
	key string
	// text is a scalar as it was written. plain is set if it is an unquoted number or boolean.
	text  string
	plain bool
	// literal says that ${NAME} in the text is not a variable.
	literal  bool
	children []*node
	// size counts the nodes under it, once for each alias.
	size int
}

// maxNodes stops aliases of aliases from filling the memory.
const maxNodes = 1 << 20

func parseTree(text string) (*node, error) {
	file, err := parser.ParseBytes([]byte(strings.ReplaceAll(text, "\r\n", "\n")), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, &problem{line: syntax.GetToken().Position.Line, err: fmt.Errorf("not valid YAML: %s", syntax.GetMessage())}
	}
	if err != nil {
		return nil, &problem{line: 1, err: errors.New("not valid YAML")}
	}
	docs := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil || d.Body.Type() == ast.DirectiveType })
	if len(docs) == 0 {
		return &node{}, nil
	}
	if len(docs) > 1 {
		return nil, &problem{line: docs[1].Body.GetToken().Position.Line, err: errors.New("a second YAML document starts here; join the two")}
	}
	return anchors{}.convert(docs[0].Body)
}

type anchors map[string]*node

func (a anchors) convert(source ast.Node) (*node, error) {
	if source == nil {
		return &node{}, nil
	}
	n := &node{kind: scalar, line: source.GetToken().Position.Line, size: 1}
	switch source := source.(type) {
	case *ast.NullNode:
		n.kind = null
	case *ast.TagNode:
		return a.convert(source.Value)
	case *ast.MappingKeyNode:
		return a.convert(source.Value)
	case *ast.AnchorNode:
		value, err := a.convert(source.Value)
		a[source.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		name := source.Value.GetToken().Value
		if a[name] == nil {
			return nil, &problem{line: n.line, err: fmt.Errorf("*%s has no anchor &%[1]s above it", name)}
		}
		return new(*a[name]), nil
	case *ast.SequenceNode:
		n.kind = list
		for _, value := range source.Values {
			child, err := a.convert(value)
			if err == nil {
				err = n.add(child)
			}
			if err != nil {
				return nil, err
			}
		}
	case *ast.MappingNode:
		return n, a.fill(n, source.Values)
	case *ast.MappingValueNode:
		return n, a.fill(n, []*ast.MappingValueNode{source})
	case *ast.LiteralNode:
		n.text = source.Value.Value
	case *ast.StringNode:
		n.text = source.Value
	default:
		n.text = source.GetToken().Value
		n.plain = true
	}
	return n, nil
}

func (a anchors) fill(n *node, pairs []*ast.MappingValueNode) error {
	n.kind = mapping
	var merged []*node
	for _, pair := range pairs {
		value, err := a.convert(pair.Value)
		if err != nil {
			return err
		}
		switch {
		case !pair.Key.IsMergeKey():
			named := *value
			named.key = pair.Key.GetToken().Value
			named.line = pair.Key.GetToken().Position.Line
			if err := n.add(&named); err != nil {
				return err
			}
		case value.kind == list:
			merged = append(merged, value.children...)
		default:
			merged = append(merged, value)
		}
	}
	for _, source := range merged {
		for _, child := range source.children {
			if n.child(child.key) != nil {
				continue
			}
			if err := n.add(child); err != nil {
				return err
			}
		}
	}
	return nil
}

func (n *node) add(child *node) error {
	n.children = append(n.children, child)
	n.size += max(child.size, 1)
	if n.size > maxNodes {
		return &problem{line: n.line, err: fmt.Errorf("the file has more than %d values, which is the limit", maxNodes)}
	}
	return nil
}

func (n *node) child(name string) *node {
	for i, child := range n.children {
		if n.kind == mapping && child.key == name || n.kind == list && strconv.Itoa(i) == name {
			return child
		}
	}
	return nil
}

// lineOf returns the line of a path, or of as much of it as the file has.
// If the error's message starts with a key under that path, it returns that key's line.
func (n *node) lineOf(path []string, message string) int {
	words := strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(" .:[", r) })
	for _, name := range slices.Concat(path, words[:min(len(words), 2)]) {
		child := n.child(name)
		if child == nil {
			break
		}
		n = child
	}
	return max(n.line, 1)
}
