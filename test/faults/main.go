//go:build unix

// Faults runs gavel on a cluster of real processes while it kills, pauses and
// cuts them off, and alone while it cuts the power. It then checks that nothing was lost, doubled or wrong.
//
// Run it from the repository's root, as `make faults` does. It imports none of the packages
// that read or decide events, so that a mistake in them cannot also blind the check.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// size is how much one run does.
type size struct {
	reviews int
	// spread is the period over which the reviews open. Each kind of fault is injected once, and then again until repeat has passed.
	spread, repeat time.Duration
	// limit is when a run counts as hung. It allows for a busy machine.
	limit time.Duration
	// retention is the retention period of expiringPipeline. It must be longer than any resend is delayed.
	retention time.Duration
}

var (
	full  = size{reviews: 5_000, spread: 120 * time.Second, repeat: 120 * time.Second, limit: 15 * time.Minute, retention: time.Minute}
	short = size{reviews: 1_000, spread: 12 * time.Second, limit: 8 * time.Minute, retention: 25 * time.Second}
)

func main() {
	seeds := flag.String("seeds", "1", "the seeds, with spaces between them: one run for each")
	brief := flag.Bool("short", false, "send 1,000 reviews, not 5,000, and make each kind of fault once")
	without := flag.String("without", "", "build gavel without a rule, to see the check fail: create-once, deadline or fsync")
	gavel := flag.String("gavel", "", "a gavel binary to use, in place of building one")
	flag.Parse()
	log.SetFlags(0)
	log.SetOutput(os.Stdout)
	scale := full
	if *brief {
		scale = short
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := runAll(ctx, strings.Fields(*seeds), scale, *gavel, *without)
	stop()
	if err != nil {
		log.Fatal("FAIL ", err)
	}
}

func runAll(ctx context.Context, seeds []string, scale size, gavel, without string) error {
	if len(seeds) == 0 {
		return errors.New("no seed is given")
	}
	dir, err := os.MkdirTemp("", "gavel-faults-bin-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	tools, err := build(ctx, dir, gavel, without)
	if err != nil {
		return err
	}
	// The two layouts run at once, as the lone service mostly waits.
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return runSeeds(ctx, tools, cluster, seeds, scale) })
	group.Go(func() error { return runSeeds(ctx, tools, alone, seeds, short) })
	return group.Wait()
}

func runSeeds(ctx context.Context, tools tools, layout layout, seeds []string, scale size) error {
	var total counts
	for _, text := range seeds {
		seed, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return fmt.Errorf("the seed %q is not a whole number", text)
		}
		found, err := run(ctx, tools, layout, seed, scale)
		if errors.Is(err, errNoDisk) {
			log.Printf("SKIP %s: %v", layout.name, err)
			return nil
		}
		if err != nil {
			return fmt.Errorf("seed %d, %s: %w", seed, layout.name, err)
		}
		log.Printf("PASS seed %d, %s: %s", seed, layout.name, found)
		total.add(found)
	}
	if len(seeds) > 1 {
		log.Printf("PASS %d seeds, %s: %s", len(seeds), layout.name, total)
	}
	return nil
}
