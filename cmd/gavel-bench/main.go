// Gavel-bench compares gavel with a typical hand-written consumer, and with the broker alone. See docs/performance.md.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/pprof"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/lib/gcpace"
)

type options struct {
	url, creds, sync, format, gavel, profile string
	cluster, shared                          bool
	replicas, workers, pipelines, runs       int
	verdicts, reviews                        int
	trial                                    time.Duration
}

// scenario is one kind of measurement. Each run has an empty store of its own.
type scenario struct {
	name, about string
	run         func(context.Context, *rig) (figures, error)
}

// syncsAlways lists the scenarios that sync every write, as gavel does by default. The others measure CPU cost, so they sync less often.
var syncsAlways = []string{"sustained", "relay", "largest"}

var scenarios = []scenario{
	{"throughput", "drain a backlog: gavel, the usual recipe, the floor, and replay (the default)", throughput},
	{"sustained", "the highest rate with p99 under 100 ms, senders included: gavel and the usual recipe", sustained},
	{"relay", "send to decision received, at 1,000 verdicts a second: gavel and a bare relay", besideRelay},
	{"largest", "how long the largest review delays a quiet pipeline", besideLargest},
	{"beyond", "50,000 reviews open beyond the cache, judge after judge, beside an ordinary backlog", beyondCache},
	{"latency", "last verdict stored to decision received, at 1,000 verdicts a second", latency},
	{"open", "memory, restart and deadlines with 100,000 reviews open", manyOpen},
	{"history", "throughput, lookups and memory with 100,000 and then 1,000,000 finished reviews", history},
	{"replay", "the memory of `gavel replay` with 100,000 and then 1,000,000 finished reviews", replayMemory},
	{"neighbours", "how long a burst delays a quiet pipeline", neighbours},
	{"batch", "two nights of 50,000 items and three judges, compared and replayed", nightly},
	{"decide", "the whole process of `gavel decide` on one review", decideOnce},
}

func main() {
	gcpace.Keep() // as gavel serve does, and for the baselines too
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := command().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "gavel-bench:", err)
		os.Exit(2)
	}
}

func command() *cobra.Command {
	var o options
	var about strings.Builder
	for _, s := range scenarios {
		fmt.Fprintf(&about, "\n  %-11s %s", s.name, s.about)
	}
	cmd := &cobra.Command{
		Use:  "gavel-bench [SCENARIO]",
		Long: "Measure gavel, and check that its decisions are right. The scenarios are:\n" + about.String(),
		Example: `  gavel-bench --runs 5
  gavel-bench relay --sync interval
  gavel-bench --nats nats://nats-1:4222 --replicas 3 --workers 2`,
		Args: cobra.MaximumNArgs(1), SilenceUsage: true, SilenceErrors: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			i := slices.IndexFunc(scenarios, func(s scenario) bool { return len(args) == 0 || s.name == args[0] })
			if i < 0 {
				return fmt.Errorf("there is no scenario %q; see --help", args[0])
			}
			return measure(cmd.Context(), cmd.OutOrStdout(), scenarios[i], &o)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.url, "nats", "", "use your own server at `URL`, under a throw-away prefix")
	flags.StringVar(&o.creds, "creds", "", "credentials `FILE` for it")
	flags.BoolVar(&o.cluster, "cluster", false, "start three servers, and keep three replicas")
	flags.IntVar(&o.replicas, "replicas", 1, "keep each stream on `N` servers")
	flags.StringVar(&o.sync, "sync", "", "`WHEN` the servers that it starts write to disk: always (the default for "+strings.Join(syncsAlways, ", ")+") or interval")
	flags.IntVar(&o.workers, "workers", 1, "`N` workers share the partitions")
	flags.IntVar(&o.pipelines, "pipelines", 16, "spread the reviews over `N` pipelines")
	flags.IntVar(&o.verdicts, "verdicts", 50_000, "`N` verdicts in a backlog or a burst")
	flags.IntVar(&o.reviews, "reviews", 0, "`N` reviews in place of the scenario's 50,000, 100,000 or 1,000,000")
	flags.DurationVar(&o.trial, "trial", time.Second, "sustained holds each rate for this `TIME`; relay, largest and neighbours last 8, 10 and 15 times that")
	flags.BoolVar(&o.shared, "shared-sender", false, "sustained and relay send through one gavel client, which shares fsyncs as submit and the HTTP API do")
	flags.IntVar(&o.runs, "runs", 1, "give the medians of `N` runs")
	flags.StringVar(&o.gavel, "gavel", "gavel", "the gavel `PROGRAM`, for the scenarios that run it as a process")
	flags.StringVar(&o.format, "format", "text", "text, or json for an object a run and then the medians")
	flags.StringVar(&o.profile, "profile", "", "write a CPU profile of gavel's own drain to `FILE`")
	return cmd
}

func (o *options) check() error {
	switch {
	case o.sync != "interval" && o.sync != "always":
		return fmt.Errorf("--sync is %q; choose interval or always", o.sync)
	case o.format != "text" && o.format != "json":
		return fmt.Errorf("--format is %q; choose text or json", o.format)
	case min(o.replicas, o.workers, o.pipelines, o.runs, o.verdicts/len(judges), o.reviews+1) < 1:
		return errors.New("a count is too small; see --help")
	case o.cluster && o.url != "":
		return errors.New("--cluster starts servers of its own; with --nats, give --replicas")
	}
	return nil
}

func measure(ctx context.Context, out io.Writer, s scenario, o *options) error {
	if o.sync == "" && slices.Contains(syncsAlways, s.name) {
		o.sync = "always"
	}
	o.sync = cmp.Or(o.sync, "interval")
	if err := o.check(); err != nil {
		return err
	}
	var runs []figures
	for run := range o.runs {
		note("%s, run %d of %d", s.name, run+1, o.runs)
		r, err := newRig(o)
		if err != nil {
			return err
		}
		measured, err := s.run(ctx, r)
		if err = errors.Join(err, r.close()); err != nil {
			return err
		}
		runs = append(runs, measured)
		if o.format == "json" && o.runs > 1 {
			_, _ = fmt.Fprintln(out, measured.json()) // the last write reports a failure
		}
	}
	text := medians(runs).text()
	if o.format == "json" {
		text = medians(runs).json() + "\n"
	}
	_, err := io.WriteString(out, text)
	return err
}

// profiled runs work under the CPU profiler, if a profile was asked for.
func (o *options) profiled(work func() error) error {
	if o.profile == "" {
		return work()
	}
	file, err := os.Create(o.profile)
	if err != nil {
		return err
	}
	err = pprof.StartCPUProfile(file)
	if err == nil {
		err = work()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}

func note(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
