package importer

import (
	"cmp"
	"iter"
)

// Single limits a sequence to one review, and renames that review if id is not empty.
// A second review is an error, and then neither is yielded.
func Single(reviews iter.Seq2[*Review, error], id string) iter.Seq2[*Review, error] {
	return func(yield func(*Review, error) bool) {
		var only *Review
		for review, err := range reviews {
			switch {
			case err != nil:
				if !yield(nil, err) {
					return
				}
			case only != nil:
				yield(nil, review.Place.Errorf("this is a second review, %.200q, and the command is about one; give one review's files", review.ID))
				return
			default:
				only = review
			}
		}
		if only != nil {
			only.ID = cmp.Or(id, only.ID)
			only.Named = only.Named || id != ""
			yield(only, nil)
		}
	}
}

// OnlyNamed makes an error of each review whose files give it no id. On a service, a review needs an id that its other judges know.
func OnlyNamed(reviews iter.Seq2[*Review, error]) iter.Seq2[*Review, error] {
	return func(yield func(*Review, error) bool) {
		for review, err := range reviews {
			if err == nil && !review.Named {
				err = review.Place.Errorf("the files do not say which review this is; give its id before them, or with --review")
				review = nil
			}
			if !yield(review, err) {
				return
			}
		}
	}
}
