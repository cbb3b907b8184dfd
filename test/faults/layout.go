//go:build unix

package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gavel/gavel/internal/lib/relay"
)

// A layout is a way to deploy gavel, and the faults that it must survive.
type layout struct {
	name string
	// prepare starts what the workers need, and adds them to the site.
	prepare func(*site, context.Context) error
	// Each series of faults runs beside the others, so that they overlap.
	series []func(*faults) []fault
}

// cluster has three servers and three workers. alone is one service with its embedded server.
var (
	cluster = layout{"cluster", (*site).prepareCluster, []func(*faults) []fault{(*faults).toWorkers, (*faults).toServers}}
	alone   = layout{"power", (*site).prepareAlone, []func(*faults) []fault{(*faults).toPower}}
)

// prepareAlone puts the embedded server's store on a disk of its own.
func (s *site) prepareAlone(ctx context.Context) (err error) {
	if s.disk, err = newDisk(ctx, s.dir); err != nil {
		return err
	}
	listen := s.address()
	s.url = "nats://" + listen
	s.baseConfig = "pipelines:\n"
	s.addWorker("--listen", listen, "--data", filepath.Join(s.disk.dir, "store"), "--sync", s.sync)
	return nil
}

// prepareCluster runs everything from the files in deploy/.
func (s *site) prepareCluster(ctx context.Context) error {
	s.password = "s" + rand.Text()
	config, err := os.ReadFile("deploy/gavel.yaml")
	if err != nil {
		return err
	}
	s.baseConfig = string(config)
	if err := s.startServers(ctx); err != nil {
		return err
	}
	for range nodes {
		w := s.addWorker()
		w.env = append(w.env, s.login("worker")...)
	}
	return nil
}

func (s *site) startServers(ctx context.Context) error {
	accounts, err := os.ReadFile("deploy/nats/accounts.conf")
	if err != nil {
		return err
	}
	var secrets, clusters, urls []string
	for _, name := range append(regexp.MustCompile(`GAVEL_PASSWORD_\w+`).FindAllString(string(accounts), -1), "NATS_ROUTE_PASSWORD") {
		secrets = append(secrets, name+"="+s.password)
	}
	for range nodes {
		clusters = append(clusters, s.address())
	}
	// Servers advertise their addresses to each other. Have them advertise a dead relay, so that they use only the routes that the test can cut.
	deadEnd, err := relay.Start(clusters[0])
	if err != nil {
		return err
	}
	deadEnd.SetDown(true)
	s.proxies = append(s.proxies, deadEnd)
	for i := range nodes {
		routes, err := s.routesFrom(i, clusters)
		if err != nil {
			return err
		}
		listen := s.address()
		monitor := s.address()
		p := s.process(fmt.Sprint("nats-", i), s.server, "--config", "deploy/nats/cluster.conf", "--cluster_advertise", deadEnd.Host)
		p.health = "http://" + monitor + "/healthz"
		p.env = append([]string{
			"NATS_NAME=" + p.name, "NATS_LISTEN=" + listen, "NATS_MONITOR=" + monitor, "NATS_CLUSTER_LISTEN=" + clusters[i],
			fmt.Sprintf("NATS_STORE=%q", filepath.Join(s.dir, p.name)), "NATS_ROUTES=[" + strings.Join(routes, ", ") + "]",
		}, secrets...)
		proxy, err := relay.Start(listen)
		if err != nil {
			return err
		}
		s.servers = append(s.servers, p)
		s.proxies = append(s.proxies, proxy)
		urls = append(urls, "nats://"+proxy.Host)
		if err := p.start(); err != nil {
			return err
		}
	}
	s.url = strings.Join(urls, ",")
	return waitHealthy(ctx, s.servers...)
}

// routesFrom returns one server's routes to the others, each through a relay of its own.
func (s *site) routesFrom(from int, clusters []string) (urls []string, err error) {
	for to, address := range clusters {
		if to == from {
			continue
		}
		link, err := relay.Start(address)
		if err != nil {
			return nil, err
		}
		s.routes[from] = append(s.routes[from], link)
		s.routes[to] = append(s.routes[to], link)
		urls = append(urls, fmt.Sprintf(`"nats://route:%s@%s"`, s.password, link.Host))
	}
	return urls, nil
}
