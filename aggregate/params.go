package aggregate

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"strconv"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gavel/gavel/events"
)

// tolerant reads JSON as the events package does: names in any case, and numbers and booleans also as strings.
var tolerant = jsonv2.JoinOptions(
	jsontext.AllowInvalidUTF8(true),
	jsonv2.MatchCaseInsensitiveNames(true),
	jsonv2.WithUnmarshalers(jsonv2.JoinUnmarshalers(
		jsonv2.UnmarshalFunc(unquoted[float64]), jsonv2.UnmarshalFunc(unquoted[int]), jsonv2.UnmarshalFunc(unquoted[bool]),
	)),
)

func unquoted[T float64 | int | bool](data []byte, into *T) error {
	// A spreadsheet or a data frame writes the whole number 2 as 2.0.
	return json.Unmarshal([]byte(strings.TrimSuffix(strings.ToLower(strings.Trim(string(data), `" `)), ".0")), into)
}

// ReadParams reads the review's params into a pointer to a struct. An unknown
// name is an error, because a misspelt rule would otherwise be dropped in silence.
func (b Brief) ReadParams(into any) error {
	return readJSON("params", b.Settings.Params, into, jsonv2.RejectUnknownMembers(true))
}

// ReadFields reads a sender's JSON, such as an item's fields, into a pointer to a struct, and ignores unknown names.
// field is the name that error messages use for the JSON value.
func ReadFields(field string, data json.RawMessage, into any) error {
	return readJSON(field, data, into, jsonv2.RejectUnknownMembers(false))
}

func readJSON(field string, data []byte, into any, unknown jsonv2.Options) error {
	if len(data) == 0 {
		return nil
	}
	err := jsonv2.Unmarshal(data, into, tolerant, unknown)
	if err == nil {
		return nil
	}
	semantic, ok := errors.AsType[*jsonv2.SemanticError](err)
	if !ok {
		return events.Invalid.Errorf("%s is not valid JSON: %v", field, err)
	}
	field += strings.ReplaceAll(string(semantic.JSONPointer), "/", ".")
	if errors.Is(err, jsonv2.ErrUnknownName) {
		return events.Invalid.Errorf("%.200s is not a setting of this policy; it has %s", field, fieldNames(semantic.GoType))
	}
	if refusal, ok := errors.AsType[*events.Refusal](err); ok {
		return events.Invalid.Errorf("%.200s: %v", field, refusal)
	}
	return events.Invalid.Errorf("%.200s must be %s", field, describeType(semantic.GoType))
}

func fieldNames(t reflect.Type) string {
	var names []string
	if t != nil && t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				names = append(names, strconv.Quote(name))
			}
		}
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

var kindNames = map[reflect.Kind]string{
	reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Float64: "a number",
	reflect.Slice: "a list", reflect.Map: "an object", reflect.Struct: "an object",
}

func describeType(t reflect.Type) string {
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == nil {
		return "of another type"
	}
	return cmp.Or(kindNames[t.Kind()], "text")
}
