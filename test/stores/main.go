// Stores has a release of gavel write a data folder and an audit bundle, for every later release to open.
//
// Run it for each release that changes the rules or what is stored, and keep the older files:
//
//	go run ./test/stores PROGRAM test/stores/testdata/NAME
//
// NAME.zip is the data folder, shut while some reviews were unfinished. NAME.jsonl.gz
// is the bundle that the same release exported once it had finished them.
package main

import (
	"archive/zip"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/client"
)

const configuration = `{"pipelines": {"prs": {"policy": "panel", "judges": ["ann", "bo"]}}}`

func main() {
	if len(os.Args) != 3 {
		log.Fatal("name the gavel program, and the files to write without their endings")
	}
	if err := write(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

// release is a gavel program with a folder to work in.
type release struct {
	program, dir, address string
}

func write(ctx context.Context, program, name string) error {
	dir, err := os.MkdirTemp("", "gavel-store-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	r := release{program: program, dir: dir, address: listener.Addr().String()}
	if err := errors.Join(listener.Close(), os.WriteFile(filepath.Join(dir, "gavel.yaml"), []byte(configuration), 0o600)); err != nil {
		return err
	}
	began := time.Now()
	if err := r.serve(ctx, func(c *client.Client) error { return play(ctx, c, r.show) }); err != nil {
		return err
	}
	if time.Since(began) >= soon {
		return fmt.Errorf("the unfinished reviews had %s to end in; try again when the machine is quiet", soon)
	}
	if err := r.archive(name + ".zip"); err != nil {
		return err
	}
	return r.serve(ctx, func(c *client.Client) error {
		if err := awaitUnfinished(ctx, c); err != nil {
			return err
		}
		return r.export(ctx, name+".jsonl.gz")
	})
}

func awaitUnfinished(ctx context.Context, c *client.Client) error {
	_, voteErr := c.Wait(ctx, pipe, "open-vote")
	_, panelErr := c.Wait(ctx, pipe, "open-panel")
	_, closedErr := c.WaitClosed(ctx, pipe, "following-up")
	_, batchErr := c.WaitBatch(ctx, pipe, "night")
	return errors.Join(voteErr, panelErr, closedErr, batchErr)
}

// serve runs the service for as long as the work takes.
func (r release) serve(ctx context.Context, work func(*client.Client) error) (err error) {
	server := exec.CommandContext(ctx, r.program, "serve", "--roles", "aggregate", "--listen", r.address, "--http", "127.0.0.1:0", "--data", "data", "--config", "gavel.yaml")
	server.Dir = r.dir
	if err := server.Start(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Process.Signal(os.Interrupt), server.Wait()) }()
	if err := r.awaitReady(ctx); err != nil {
		return err
	}
	conn, err := nats.Connect(r.address)
	if err != nil {
		return err
	}
	defer conn.Close()
	c, err := client.New(conn, client.Options{})
	if err != nil {
		return err
	}
	return work(c)
}

// awaitReady waits until the streams can be listed, and a little longer for the settings to be recorded.
func (r release) awaitReady(ctx context.Context) (err error) {
	for range 60 {
		_, err = r.command(ctx, "list").Output()
		time.Sleep(time.Second)
		if err == nil {
			break
		}
	}
	return err
}

func (r release) command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, r.program, append(args, "--nats", r.address)...)
}

func (r release) show(ctx context.Context, pipeline, review string) (*aggregate.Status, error) {
	text, err := r.command(ctx, "show", "--pipeline", pipeline, review, "--format", "json").Output()
	if err != nil {
		return nil, err
	}
	status := new(aggregate.Status)
	return status, json.Unmarshal(text, status)
}

func (r release) archive(path string) error {
	file, err := create(path)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(file)
	return errors.Join(archive.AddFS(os.DirFS(filepath.Join(r.dir, "data"))), archive.Close(), file.Close())
}

func (r release) export(ctx context.Context, path string) error {
	file, err := create(path)
	if err != nil {
		return err
	}
	zipped := gzip.NewWriter(file)
	export := r.command(ctx, "export")
	export.Stdout = zipped
	return errors.Join(export.Run(), zipped.Close(), file.Close())
}

// create refuses to replace a file, because users have stores like the old one.
func create(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
}
