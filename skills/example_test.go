package skills_test

import (
	"fmt"
	"strings"

	"github.com/gavel/gavel/skills"
)

// The skill starts with the front matter by which a coding agent finds it.
func Example() {
	lines := strings.Split(skills.Gavel, "\n")
	fmt.Println(lines[1])
	// Output: name: gavel
}
