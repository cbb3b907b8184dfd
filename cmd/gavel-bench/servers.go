package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/gavel/gavel/internal/broker/embedded"
)

// startServers runs the embedded server, or a cluster of three, in this process and on loopback.
func (r *rig) startServers(ctx context.Context) error {
	if !r.cluster {
		s, err := embedded.Start(embedded.Options{Dir: r.dir, Listen: "127.0.0.1:0", SyncAlways: r.sync == "always"})
		if err != nil {
			return err
		}
		r.address = s.URL()
		r.onClose(s.Close)
		return nil
	}
	r.storage.Replicas = 3
	routes := make([]string, r.storage.Replicas)
	for i := range routes {
		var err error
		if routes[i], err = freeAddress(ctx); err != nil {
			return err
		}
	}
	var servers []*server.Server
	var urls []string
	for i, route := range routes {
		o := &server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: filepath.Join(r.dir, strconv.Itoa(i)), SyncAlways: r.sync == "always"}
		err := o.ProcessConfigString(fmt.Sprintf(`server_name: n%d, cluster {name: bench, listen: %q, routes: ["nats://%s"]}`, i, route, strings.Join(routes, `", "nats://`)))
		if err != nil {
			return err
		}
		s, err := server.NewServer(o)
		if err != nil {
			return err
		}
		s.Start()
		r.onClose(func() error { s.Shutdown(); s.WaitForShutdown(); return nil })
		servers = append(servers, s)
		urls = append(urls, s.ClientURL())
	}
	r.address = strings.Join(urls, ",")
	for began := time.Now(); time.Since(began) < time.Minute && ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		for _, s := range servers {
			if len(s.JetStreamClusterPeers()) == len(servers) {
				return nil
			}
		}
	}
	return errors.New("the cluster elected no leader")
}

func freeAddress(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
