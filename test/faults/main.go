//go:build unix

// Faults runs gavel on a cluster of real processes while it kills, pauses and
// cuts them off, and then checks that nothing was lost or doubled.
//
// Run it from the repository's root, as `make faults` does. It imports none of
// gavel's packages, so that a mistake in them cannot also blind the check.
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
	// spread is the time over which the reviews open. Each kind of fault comes once, and then again until repeat is up.
	spread, repeat time.Duration
	// limit is when a run counts as hung. It allows for a busy machine.
	limit time.Duration
}

var (
	full  = size{reviews: 20_000, spread: 150 * time.Second, repeat: 150 * time.Second, limit: 15 * time.Minute}
	short = size{reviews: 1_000, spread: 12 * time.Second, limit: 3 * time.Minute}
)

func main() {
	seeds := flag.String("seeds", "1", "the seeds, with spaces between them: one run for each")
	brief := flag.Bool("short", false, "send 1,000 reviews, not 20,000, and make each kind of fault once")
	without := flag.String("without", "", "build gavel without a rule, to see the check fail: create-once or deadline")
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
	var total counts
	for _, text := range seeds {
		seed, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return fmt.Errorf("the seed %q is not a whole number", text)
		}
		found, err := run(ctx, tools, seed, scale)
		if err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
		log.Printf("PASS seed %d: %s", seed, found)
		total.add(found)
	}
	if len(seeds) > 1 {
		log.Printf("PASS %d seeds: %s", len(seeds), total)
	}
	return nil
}

// run keeps the stores and the logs of a run that fails.
func run(ctx context.Context, tools tools, seed uint64, scale size) (found counts, err error) {
	began := time.Now()
	ctx, cancel := context.WithTimeoutCause(ctx, scale.limit, fmt.Errorf("not over after %s", scale.limit))
	defer cancel()
	dir, err := os.MkdirTemp("", "gavel-faults-")
	if err != nil {
		return found, err
	}
	s := &site{tools: tools, dir: dir, began: began}
	defer func() {
		s.close()
		if err == nil {
			err = os.RemoveAll(dir)
		} else {
			log.Printf("the stores and the logs are in %s", dir)
		}
	}()
	if err := s.start(ctx); err != nil {
		return found, err
	}
	load := &load{site: s, reviews: plan(seed, scale)}
	takeover, err := load.measureTakeover(ctx, int(seed%nodes))
	if err != nil {
		return found, err
	}
	faults := &faults{site: s, until: time.Now().Add(scale.repeat)}
	group, busy := errgroup.WithContext(ctx)
	group.Go(func() error { return load.send(busy) })
	group.Go(func() error { return faults.make(busy, seed, 1, faults.toWorkers()) })
	group.Go(func() error { return faults.make(busy, seed, 2, faults.toServers()) })
	if err := group.Wait(); err != nil {
		return found, err
	}
	found, err = s.audit(ctx, load.reviews)
	found.faults = int(faults.made.Load())
	found.takeover = takeover
	found.took = time.Since(began)
	if err == nil && (found.problems() > 0 || takeover > 10*time.Second) {
		err = errors.New(found.String())
	}
	return found, err
}
