// Package jsondoc reads and edits JSON that other people's programs own. Names
// match in any case, and an edit keeps unknown members, their order and the
// layout of whatever it does not touch.
package jsondoc

import (
	"bytes"
	"encoding/json"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// Node is one JSON value, whose children are parsed when first asked for. A nil
// *Node stands for an absent value: it can be read, and has nothing in it.
type Node struct {
	raw            string
	children       []child
	parsed, edited bool
}

// child is a member of an object, or a nameless element of an array.
type child struct {
	name  string
	value *Node
}

// Parse reads one JSON value, and refuses an object in which a name occurs twice. Its errors are *jsontext.SyntacticError.
func Parse(data []byte) (*Node, error) {
	// Invalid UTF-8 is allowed, because JavaScript can leave half a surrogate pair when it cuts a text.
	lenient := jsontext.AllowInvalidUTF8(true)
	if value := jsontext.Value(data); !value.IsValid(lenient) {
		value = value.Clone()
		if err := value.Format(lenient); err != nil {
			return nil, err
		}
	}
	return &Node{raw: string(bytes.TrimSpace(data))}, nil
}

func (n *Node) startsWith(c byte) bool { return n != nil && n.raw[0] == c }

// IsObject reports whether the value is an object.
func (n *Node) IsObject() bool { return n.startsWith('{') }

// IsArray reports whether the value is an array.
func (n *Node) IsArray() bool { return n.startsWith('[') }

func (n *Node) open() []child {
	if !n.IsObject() && !n.IsArray() {
		return nil
	}
	if !n.parsed {
		n.parsed = true
		gjson.Parse(n.raw).ForEach(func(key, value gjson.Result) bool {
			n.children = append(n.children, child{key.Str, &Node{raw: value.Raw}})
			return true
		})
	}
	return n.children
}

// index finds a member, preferring the exact spelling. It is -1 for none.
func (n *Node) index(name string) int {
	if !n.IsObject() {
		return -1
	}
	if i := slices.IndexFunc(n.open(), func(c child) bool { return c.name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(n.children, func(c child) bool { return strings.EqualFold(c.name, name) })
}

// Get follows a path of member names. It returns nil if one is absent or null.
func (n *Node) Get(path ...string) *Node {
	for _, name := range path {
		i := n.index(name)
		if i < 0 || n.children[i].value.startsWith('n') {
			return nil
		}
		n = n.children[i].value
	}
	return n
}

// Has reports whether an object has any of the members, even as null.
func (n *Node) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return n.index(name) >= 0 })
}

// Members yields an object's members in order, without those that are null.
func (n *Node) Members() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		if !n.IsObject() {
			return
		}
		for _, c := range n.open() {
			if !c.value.startsWith('n') && !yield(c.name, c.value) {
				return
			}
		}
	}
}

// Elements returns an array's elements without its nulls. Any other value is a list of one.
func (n *Node) Elements() []*Node {
	if n == nil {
		return nil
	}
	if !n.IsArray() {
		return []*Node{n}
	}
	elements := make([]*Node, 0, len(n.open()))
	for _, c := range n.children {
		if !c.value.startsWith('n') {
			elements = append(elements, c.value)
		}
	}
	return elements
}

// First returns the first element of a list, or nil.
func (n *Node) First() *Node {
	if elements := n.Elements(); len(elements) > 0 {
		return elements[0]
	}
	return nil
}

// Text returns a string, or a number or boolean as it is written. Anything else is "".
func (n *Node) Text() string {
	switch {
	case n == nil, n.IsObject(), n.IsArray(), n.startsWith('n'):
		return ""
	case n.startsWith('"'):
		return gjson.Parse(n.raw).Str
	}
	return n.raw
}

// Number returns a finite number, which may be quoted.
func (n *Node) Number() (float64, bool) {
	number, err := strconv.ParseFloat(strings.TrimSpace(n.Text()), 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

// JSON returns the value with its edits, or nil for an absent one.
func (n *Node) JSON() json.RawMessage {
	if n == nil {
		return nil
	}
	return layout{}.append(nil, n, 0)
}
