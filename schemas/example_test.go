package schemas_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"log"

	"github.com/gavel/gavel/schemas"
)

func ExampleEvents() {
	text, err := fs.ReadFile(schemas.Events(), "events/gavel.verdict.v1.schema.json")
	if err != nil {
		log.Fatal(err)
	}
	var schema struct{ Type string }
	if err := json.Unmarshal(text, &schema); err != nil {
		log.Fatal(err)
	}
	fmt.Println("A verdict is an", schema.Type)
	// Output: A verdict is an object
}
