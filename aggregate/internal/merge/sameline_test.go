package merge

import "testing"

func TestFindingsOnOneLine(t *testing.T) {
	tests := []struct {
		rule, linter, model string
		same                bool
	}{
		{"", "G202: SQL string concatenation", "The tenant name reaches the query unescaped: SQL injection", true},
		{"B608", "Possible SQL injection vector through string-based query construction.", "An f-string interpolates `name` into the query", true},
		{"no-eval", "`eval` can be harmful.", "Whatever the form sends is run with eval", true},
		{"errcheck", "Error return value of `tx.Commit` is not checked", "A failed commit goes unnoticed because its error is ignored", true},
		{"F401", "`os` imported but unused", "Remove the unused import of os", true},
		{"F821", "Undefined name `totl`", "`totl` is never defined, so this raises a NameError", true},
		{"G401", "Use of weak cryptographic primitive", "Passwords are hashed with MD5", true},
		{"B602", "subprocess call with shell=True identified, security issue.", "Command injection through the file name", true},
		{"G101", "Potential hardcoded credentials", "The Stripe secret key is hard-coded", true},
		{"B006", "Do not use mutable data structures for argument defaults", "The default list is shared between calls", true},
		{"B006", "Do not use mutable data structures for argument defaults", "cache={} is shared between calls", true},
		{"SC2115", `Use "${var:?}" to ensure this never expands to /* .`, "rm wipes the disk when OUT is unset", true},
		{"SC2086", "Double quote to prevent globbing and word splitting.", "The path is unquoted, so a space breaks it", true},
		{"SC2164", "Use 'cd ... || exit' or 'cd ... || return' in case cd fails.", "A failed cd leaves the script in the wrong folder", true},
		{"eqeqeq", "Expected '===' and instead saw '=='.", "Loose equality lets an empty string match 0", true},
		{"G402", "TLS InsecureSkipVerify set true.", "Certificate verification is turned off", true},
		{"B113", "Call to requests without timeout", "This request has no timeout and can hang the worker", true},
		{"PLW1514", "`open` in text mode without explicit `encoding` argument", "The file is opened in text mode with the platform's encoding", true},

		{"", "G201: SQL string formatting", "The SQL query has no LIMIT, so it loads every row", false},
		{"", "G201: SQL string formatting", "The error of the SQL query is ignored", false},
		{"errcheck", "Error return value of `db.Exec` is not checked", "SQL injection: `db.Exec` gets the raw customer name", false},
		{"no-eval", "`eval` can be harmful.", "The result is not rounded to cents", false},
		{"no-unused-vars", "'refundTotal' is assigned a value but never used.", "`refundTotal` can overflow for large orders", false},
		{"", "`refundAmount` is not rounded", "`refundAmount` has the wrong currency", false},
		{"E501", "Line too long (120 > 88)", "This line divides by zero when the cart is empty", false},
		{"F401", "`os` imported but unused", "`sys` imported but unused", false},
		{"G101", "Potential hardcoded credentials", "Passwords are hashed with MD5", false},
		{"G304", "Potential file inclusion via variable", "The file is never closed", false},
	}
	for _, tt := range tests {
		items := []Item{
			{Judge: "linter", Tool: "linter", Rule: tt.rule, Title: tt.linter, Path: "app/pay.x", Line: 7},
			{Judge: "model", Title: tt.model, Path: "app/pay.x", Line: 7},
		}
		if got := len(Latest.Group(items)) == 1; got != tt.same {
			t.Errorf("%q and %q are merged: %v", tt.linter, tt.model, got)
		}
	}
}

func TestOneKindOfDefectNeedsOneLine(t *testing.T) {
	linter := Item{Judge: "linter", Title: "Use of weak cryptographic primitive", Path: "a.go", Line: 7}
	for lines, want := range map[[2]int]int{{7, 0}: 1, {5, 9}: 1, {9, 0}: 2, {1, 80}: 2} {
		model := Item{Judge: "model", Title: "Passwords are hashed with MD5", Path: "a.go", Line: lines[0], EndLine: lines[1]}
		if got := Latest.Group([]Item{linter, model}); len(got) != want {
			t.Errorf("lines %v: got %v, want %d groups", lines, got, want)
		}
	}
}
