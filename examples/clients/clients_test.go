package clients_test

import (
	"bufio"
	"cmp"
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/workflow/inprocess/inprocesstest"
	"github.com/gavel/gavel/internal/server/servertest"
)

func TestNode(t *testing.T) {
	url := inprocesstest.Start(t, map[string]aggregate.Pipeline{"design": {Settings: events.Settings{Size: 2}}}).Server.URL()
	run(t, "NATS_URL="+url, "node", "node", ".js", "--input-type=module", "-e", `import "@nats-io/jetstream"; import "@nats-io/transport-node"`)
}

func TestPython(t *testing.T) {
	run(t, "GAVEL_URL="+servertest.Start(t, "pipelines: {design: {size: 2}}").URL, "python", "python3", ".py", "--version")
}

// run has the programs in a folder judge a review and hear its decision. With the probe's arguments, the interpreter imports their packages.
func run(t *testing.T, address, folder, interpreter, extension string, probe ...string) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, interpreter, args...)
		cmd.Dir, cmd.Env, cmd.Stderr = folder, append(os.Environ(), address), t.Output()
		return cmd
	}
	if err := command(probe...).Run(); err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("%s or its packages are missing (%v); see docs/howto/python-node.md", interpreter, err)
	} else if err != nil {
		t.Skipf("%s or its packages are missing (%v); see docs/howto/python-node.md", interpreter, err)
	}

	subscriber := command("decisions"+extension, "design")
	output, err := subscriber.StdoutPipe()
	if err := cmp.Or(err, subscriber.Start()); err != nil {
		t.Fatal(err)
	}
	defer func() { cancel(); _ = subscriber.Wait() }()
	for _, judge := range []string{"gpt-4.1", "linter"} {
		if err := command("judge"+extension, "design", "acme/api#412 v1.2", judge, "approve").Run(); err != nil {
			t.Fatal(err)
		}
	}
	if line, err := bufio.NewReader(output).ReadString('\n'); line != "acme/api#412 v1.2 approved pass\n" {
		t.Errorf("the subscriber printed %q, %v", line, err)
	}
}
