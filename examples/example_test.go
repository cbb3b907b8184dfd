package examples_test

import (
	"fmt"
	"log"

	"github.com/gavel/gavel/examples"
)

func Example() {
	folders, err := examples.FS.ReadDir(".")
	if err != nil {
		log.Fatal(err)
	}
	for _, folder := range folders {
		fmt.Println(folder.Name())
	}
	// Output:
	// arbitration
	// code_review
	// panel
	// synthesis
	// triage
	// vote
}
