package codereview

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/gavel/gavel/aggregate/internal/merge"
)

type labelledPull struct {
	Project  string
	Golden   []json.RawMessage // the known issues
	Findings []labelledFinding
}

type labelledFinding struct {
	Tool, Text, Status string
	Golden             []int // the known issues that it matches
}

// A candidate is a merged finding, with the known issue that at least half of its sources match, or -1.
type candidate struct {
	pull, issue int
	support     support
}

func candidates(merger merge.Rules, pulls []labelledPull, bots []string) []candidate {
	var all []candidate
	for n, pull := range pulls {
		findings := slices.DeleteFunc(slices.Clone(pull.Findings), func(f labelledFinding) bool { return !slices.Contains(bots, f.Tool) })
		var items []merge.Item
		listed := map[string]int{}
		for _, f := range findings {
			items = append(items, merge.Item{Judge: f.Tool, Title: f.Text})
			listed[f.Tool]++
		}
		for _, group := range merger.Group(items) {
			c := candidate{pull: n, support: support{panel: len(bots), reviewers: len(listed)}}
			var sources []labelledFinding
			for _, i := range group {
				f := findings[i]
				if !slices.ContainsFunc(sources, func(other labelledFinding) bool { return other.Tool == f.Tool }) {
					c.support.supporters = append(c.support.supporters, supporter{listed: listed[f.Tool]})
				}
				sources = append(sources, f)
			}
			all = appendLabelled(all, c, sources)
		}
	}
	return all
}

// appendLabelled labels a candidate by its sources, and leaves it out if none of them has a label.
func appendLabelled(all []candidate, c candidate, sources []labelledFinding) []candidate {
	sources = slices.DeleteFunc(sources, func(f labelledFinding) bool { return f.Status == "superseded" })
	if len(sources) == 0 {
		return all
	}
	c.issue = -1
	counts := map[int]int{}
	for _, f := range sources {
		for _, issue := range f.Golden {
			counts[issue]++
			if counts[issue] > counts[c.issue] && 2*counts[issue] >= len(sources) {
				c.issue = issue
			}
		}
	}
	return append(all, c)
}

// unmerged is one bot's own list.
func unmerged(pulls []labelledPull, bot string) (all []candidate) {
	for n, pull := range pulls {
		for _, f := range pull.Findings {
			if f.Tool == bot {
				all = appendLabelled(all, candidate{pull: n}, []labelledFinding{f})
			}
		}
	}
	return all
}

// A tally counts the known issues, the findings listed, and the known issues among those.
type tally struct{ known, listed, found float64 }

func (t tally) plus(u tally) tally {
	return tally{t.known + u.known, t.listed + u.listed, t.found + u.found}
}

// tallies are one panel's, by project.
type tallies map[string]tally

func count(pulls []labelledPull, list []candidate) tallies {
	counts := tallies{}
	for _, pull := range pulls {
		counts[pull.Project] = counts[pull.Project].plus(tally{known: float64(len(pull.Golden))})
	}
	seen := map[[2]int]bool{}
	for _, c := range list {
		one := tally{listed: 1}
		if c.issue >= 0 && !seen[[2]int{c.pull, c.issue}] {
			seen[[2]int{c.pull, c.issue}] = true
			one.found = 1
		}
		counts[pulls[c.pull].Project] = counts[pulls[c.pull].Project].plus(one)
	}
	return counts
}

// meanF1 is the mean of the panels' F1, without one project unless that is "".
func meanF1(panels []tallies, without string) float64 {
	sum := 0.0
	for _, panel := range panels {
		var total tally
		for project, t := range panel {
			if project != without {
				total = total.plus(t)
			}
		}
		sum += 2 * total.found / (total.listed + total.known)
	}
	return sum / float64(len(panels))
}

// A trial is one choice of settings, with its tallies for the panels of each size.
type trial struct {
	name   string
	bySize map[int][]tallies
}

func try(pulls []labelledPull, panels [][]string, merger merge.Rules, bars ...float64) []trial {
	trials := make([]trial, len(bars))
	for i, bar := range bars {
		trials[i] = trial{fmt.Sprintf("part %v, unshared %v, weight %v", merger.PartWeight, merger.UnsharedWeight, bar), map[int][]tallies{}}
	}
	for _, bots := range panels {
		all := candidates(merger, pulls, bots)
		for i, bar := range bars {
			reported := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return !c.support.enoughAt(bar) })
			trials[i].bySize[len(bots)] = append(trials[i].bySize[len(bots)], count(pulls, reported))
		}
	}
	return trials
}

// holdOut scores each project with the settings that are best on the others.
func holdOut(t *testing.T, trials []trial, projects []string) map[int][]tallies {
	t.Helper()
	result := map[int][]tallies{}
	for _, project := range projects {
		var best trial
		bestScore := 0.0
		for _, tried := range trials {
			score := 0.0
			for _, size := range slices.Sorted(maps.Keys(tried.bySize)) {
				score += meanF1(tried.bySize[size], project)
			}
			if score > bestScore+1e-9 {
				best = tried
				bestScore = score
			}
		}
		t.Logf("without %s, the best settings are %s", project, best.name)
		for size, panels := range best.bySize {
			for i, panel := range panels {
				if i == len(result[size]) {
					result[size] = append(result[size], tallies{})
				}
				result[size][i][project] = panel[project]
			}
		}
	}
	return result
}

func readPulls(t *testing.T) (pulls []labelledPull, projects, bots []string) {
	t.Helper()
	path := os.Getenv("GAVEL_MERGE_DATA")
	if path == "" {
		t.Skip("GAVEL_MERGE_DATA names no file of labelled findings")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var pull labelledPull
		if err := json.Unmarshal(line, &pull); err != nil {
			t.Fatal(err)
		}
		pulls = append(pulls, pull)
		projects = append(projects, pull.Project)
		for _, f := range pull.Findings {
			bots = append(bots, f.Tool)
		}
	}
	slices.Sort(projects)
	slices.Sort(bots)
	return pulls, slices.Compact(projects), slices.Compact(bots)
}

// drawPanels gives all the bots, and 100 random panels each of three, five and eight.
func drawPanels(bots []string) [][]string {
	panels := [][]string{bots}
	rng := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{3, 5, 8} {
		for range 100 {
			order := slices.Clone(bots)
			rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			panels = append(panels, order[:min(size, len(order))])
		}
	}
	return panels
}

// TestSignal measures the reported findings against real review bots' own lists. docs/merging.md describes the file.
func TestSignal(t *testing.T) {
	pulls, projects, bots := readPulls(t)
	panels := drawPanels(bots)
	bestBot := map[int]float64{}
	for _, panel := range panels {
		best := 0.0
		for _, bot := range panel {
			best = max(best, meanF1([]tallies{count(pulls, unmerged(pulls, bot))}, ""))
		}
		bestBot[len(panel)] += best
	}
	var trials []trial
	merger := merge.Loose
	for _, merger.PartWeight = range []float32{0.6, 0.3} {
		for _, merger.UnsharedWeight = range []float32{1, 0.7, 0.5} {
			trials = append(trials, try(pulls, panels, merger, 0.12, 0.14, 0.16, 0.18, 0.2, 0.22, 0.24)...)
		}
	}
	heldOut := holdOut(t, trials, projects)
	shipped := try(pulls, panels, merge.Loose, weightPerReviewer)[0].bySize
	for _, size := range slices.Sorted(maps.Keys(shipped)) {
		ours, best := meanF1(shipped[size], ""), bestBot[size]/float64(len(shipped[size]))
		t.Logf("%2d bots: F1 %.3f, held out %.3f, the panel's best bot %.3f", size, ours, meanF1(heldOut[size], ""), best)
		if size > 3 && ours < best+0.03 || ours < best-0.03 {
			t.Error("want 0.03 more than the best bot, or with three bots at most 0.03 less")
		}
	}
}

// TestSignalConfidence compares the confidence with the share of merged findings that are known issues.
func TestSignalConfidence(t *testing.T) {
	pulls, _, bots := readPulls(t)
	var bands [5]struct{ findings, confidence, known float64 }
	for _, panel := range drawPanels(bots) {
		for _, c := range candidates(merge.Loose, pulls, panel) {
			band := &bands[int(c.support.confidence()*5)]
			band.findings++
			band.confidence += c.support.confidence()
			if c.issue >= 0 {
				band.known++
			}
		}
	}
	for _, band := range bands {
		confidence, known := band.confidence/band.findings, band.known/band.findings
		t.Logf("mean confidence %.2f: %.2f of %.0f findings are known issues", confidence, known, band.findings)
		if max(confidence-known, known-confidence) > 0.15 {
			t.Error("want them within 0.15")
		}
	}
}
