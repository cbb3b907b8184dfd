package importer_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gavel/gavel/internal/ingest/importer"
)

// readBesideACleanScan reads a folder that holds a clean scan and further files.
func readBesideACleanScan(strict bool, further files) (r reading) {
	disk := fstest.MapFS{"v/clean.sarif": {Data: []byte(sarif("", ""))}}
	for name, text := range further {
		disk["v/"+name] = &fstest.MapFile{Data: []byte(text)}
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			disk["v/"+name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	for review, err := range (importer.Options{FS: disk, Strict: strict}).Reviews("v") {
		if err != nil {
			r.errors = append(r.errors, err.Error())
		} else {
			r.reviews = append(r.reviews, review)
		}
	}
	return r
}

const rejection, approval = `{"verdict": "block"}`, `{"verdict": "approve"}`

func TestStrictReadingSkipsNoFile(t *testing.T) {
	for want, further := range map[string]files{
		"v/a.json:1: gavel does not recognise":  {"a.json": `{"error": "timeout"}`},
		"v/a.txt: gavel does not recognise":     {"a.txt": "Segmentation fault"},
		"v/a.xml: gavel does not recognise":     {"a.xml": `<?xml version="1.0"?><testsuite failures="3"/>`},
		"v/a.csv: gavel does not recognise":     {"a.csv": "item,gold\nq,yes"},
		"v/a.yaml: not read, because its name":  {"a.yaml": "verdict: block"},
		"v/sub/a: not read, because its name":   {"sub/a": rejection},
		"v/.a.json: not read, because it is hi": {".a.json": rejection},
		"v/.out: not read, because it is hidde": {".out/a.json": rejection},
		"v/link: not read, because it is a sym": {"link": "-> ../elsewhere"},
		"has a verdict in v/1/a.json too":       {"1/a.json": rejection, "2/a.json": approval},
		"v/clean.sarif: not read, because only": {"roster.json": `{"casting": {"stage_1": ["peer"]}}`, "stage_1/peer.json": approval},
	} {
		if got := readBesideACleanScan(false, further); len(got.reviews) != 1 || len(got.errors) > 0 {
			t.Errorf("%v: without strictness got the errors %q", further, got.errors)
		}
		if got := readBesideACleanScan(true, further); len(got.reviews) > 0 || len(got.errors) != 1 || !strings.Contains(got.errors[0], want) {
			t.Errorf("%v: got %q and the errors %q, want %q", further, got.outline(), got.errors, want)
		}
	}
	ordinary := files{"README.md": "Verdicts go here.", ".gitkeep": "", ".DS_Store": "\x00", "._clean.sarif": "\x00", ".git/HEAD": "ref"}
	readBesideACleanScan(true, ordinary).only(t)
}

func TestAFileNamedSARIFMustHoldAScan(t *testing.T) {
	for _, text := range []string{"", "{}", "[]", "null", `{"errors": ["bad rule"]}`, `{"version": "2.1.0"}`, "panic: nil map", sarif("", "")[:40], approval} {
		for _, name := range []string{"a.sarif", "A.SARIF.json"} {
			if got := readBesideACleanScan(false, files{name: text}); len(got.reviews) > 0 || len(got.errors) != 1 {
				t.Errorf("%s with %q: got %q and the errors %q", name, text, got.outline(), got.errors)
			}
		}
	}
}

func TestEveryScanHasASeatOfItsOwn(t *testing.T) {
	const ruffEntry = `{"code": "F401", "filename": "a.py", "message": "M", "location": {"row": 1}}`
	got := readBesideACleanScan(true, files{
		"a.json": "[]", "b.json": "[" + ruffEntry + "," + ruffEntry + "]", "c.xml": "<checkstyle/>",
		"d.rdjson": `{"source": {"name": "vet"}, "diagnostics": []}`, "e.sarif": strings.Replace(sarif("", ""), `"results": []`, "", 1),
		"scan.json": rejection,
	})
	if want := "v synthesis: a=approve b=block c=approve scan (2)=approve vet=approve scan (3)=failed scan=block"; got.outline() != want {
		t.Errorf("got %q and the errors %q", got.outline(), got.errors)
	}
}

func TestALongListIsRefusedOnce(t *testing.T) {
	got := files{"in": strings.Repeat(`{"message": "M", "location": {"path": "a"}}`+"\n", 1100)}.read()
	if len(got.reviews) > 0 || len(got.errors) != 1 || !strings.Contains(got.errors[0], "in:1001: the scan has more than 1000 findings") {
		t.Errorf("got %d reviews and %d errors", len(got.reviews), len(got.errors))
	}
}
