package importer

import (
	"cmp"
	"errors"
	"io/fs"
	"iter"
	"path"
	"path/filepath"
	"reflect"

	"github.com/gavel/gavel/events"
)

// JudgeFiles is like Reviews, for untrusted files that may each cast only one vote. It yields one review, or errors.
//
// Each file must hold one verdict, which counts for the judge that the file is named after, whatever name it
// gives itself. So no file can vote twice, vote for another judge, or change the review's settings.
func (o Options) JudgeFiles(paths ...string) iter.Seq2[*Review, error] {
	return func(yield func(*Review, error) bool) {
		review, err := o.readJudgeFiles(paths)
		yield(review, err)
	}
}

func (o Options) readJudgeFiles(paths []string) (*Review, error) {
	names, err := o.listJudgeFiles(paths)
	if err != nil {
		return nil, err
	}
	all := &Review{ID: "review", Place: placeOf(paths[0])}
	var problems []error
	fileOf := map[string]string{}
	for _, name := range names {
		message, err := o.readJudgeFile(name)
		judge := events.Fold(message.Sender)
		switch {
		case err != nil:
			problems = append(problems, err)
		case fileOf[judge] != "":
			problems = append(problems, placeOf(name).Errorf("%s is named after the same judge; give each judge one file", fileOf[judge]))
		default:
			fileOf[judge] = name
			all.Messages = append(all.Messages, message)
		}
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return all, nil
}

// listJudgeFiles replaces each folder in the paths by its entries. It does not look into the folders below.
func (o Options) listJudgeFiles(paths []string) ([]string, error) {
	var names []string
	for _, name := range paths {
		name = filepath.ToSlash(name)
		if !o.isFolder(name) {
			names = append(names, name)
			continue
		}
		entries, err := fs.ReadDir(o.files(), name)
		if err != nil {
			return nil, placeOf(name).failed(err)
		}
		for _, entry := range entries {
			if !isNeverInput(entry) {
				names = append(names, path.Join(name, entry.Name()))
			}
		}
	}
	if len(names) == 0 {
		return nil, errors.New("no judge has left a file; check the judges' jobs")
	}
	return names, nil
}

func (o Options) readJudgeFile(name string) (Message, error) {
	place := placeOf(name)
	o.Judge = cmp.Or(place.stem(), o.Judge)
	if o.Judge == "" || o.isFolder(name) {
		return Message{}, place.Errorf("this is not a file that is named after a judge; save each verdict as JUDGE.json, in one folder")
	}
	var messages []Message
	for review, err := range o.Reviews(name) {
		if err != nil {
			return Message{}, err
		}
		if !reflect.ValueOf(review.Opened).IsZero() {
			return Message{}, place.Errorf("this describes a review, and a judge's file may hold only its verdict; give the settings as flags")
		}
		messages = append(messages, review.Messages...)
	}
	if len(messages) != 1 || messages[0].Data.EventType() != events.TypeVerdict {
		return Message{}, place.Errorf("a judge's file must hold one verdict and nothing else; put each verdict, or each run of a scan, in a file of its own")
	}
	message := messages[0]
	message.Sender = o.Judge
	// The file's own JSON is dropped, since it may name another judge.
	message.event = nil
	message.Data.(*events.Verdict).Judge = o.Judge
	return message, nil
}
