package wording_test

import (
	"fmt"

	"github.com/gavel/gavel/events/wording"
)

func ExampleCount() {
	fmt.Println(wording.Count(0, "vote"), wording.Count(1, "vote"), wording.Count(2, "high finding"))
	// Output: 0 votes 1 vote 2 high findings
}

func ExampleClip() {
	fmt.Println(wording.Clip("日本語", 3), wording.Clip("日本語", 2), wording.Clip("日本語", 0))
	// Output: 日本語 日本… …
}

func ExampleClipBytes() {
	fmt.Println(wording.ClipBytes("日本語", 9), wording.ClipBytes("日本語", 8), wording.ClipBytes("日本語", -1))
	// Output: 日本語 日本… …
}

func ExampleHead() {
	fmt.Println(wording.Head("日本語", 99), wording.Head("日本語", 8))
	// Output: 日本語 日本
}
