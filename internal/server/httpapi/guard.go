package httpapi

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/gavel/gavel/internal/config"
)

// Loopback reports whether only this machine can reach an address.
func Loopback(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

// CheckAddress refuses to open the API to the network without tokens.
func CheckAddress(address net.Addr, h config.HTTP) error {
	if Loopback(address) || len(h.Tokens) > 0 {
		return nil
	}
	return fmt.Errorf("the HTTP API would be open to anyone who can reach %s; list tokens under http in the config file, or use a loopback address such as --http 127.0.0.1:8080", address)
}

// Guard keeps other sites' pages from using the browser of someone who can reach the service.
//
// A page can send a request to any address, but it cannot forge Origin or Sec-Fetch-Site. To read the reply too, it
// would have to point its own host name at this address (DNS rebinding), and that name then shows in Host.
func Guard(h config.HTTP, next http.Handler) http.Handler {
	g := guard{next: next, hosts: map[string]bool{"localhost": true}}
	for _, host := range h.AllowedHosts {
		g.hosts[hostname(host)] = true
	}
	if public, err := url.Parse(h.PublicURL); err == nil && public.Host != "" {
		g.hosts[hostname(public.Host)] = true
		g.public = origin(public)
	}
	return g
}

type guard struct {
	next   http.Handler
	hosts  map[string]bool
	public string
}

func (g guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	name := hostname(r.Host)
	switch _, notAddress := netip.ParseAddr(name); {
	case notAddress != nil && !g.hosts[name]:
		problemf(http.StatusForbidden, "wrong_host", "this service does not answer to the name %.100q; if it should, add it to http.allowed_hosts", name).write(w)
	case g.foreign(r):
		problemf(http.StatusForbidden, "wrong_origin", "a page of another site may not call this service; behind a proxy, set http.public_url to the address in the browser").write(w)
	default:
		g.next.ServeHTTP(w, r)
	}
}

func (g guard) foreign(r *http.Request) bool {
	// Allow a followed link, as from Slack: the reply goes to the user, and the other site's page cannot read it.
	link := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "same-origin" && site != "none" && !link {
		return true
	}
	if r.Header.Get("Origin") == "" {
		return false
	}
	from, err := url.Parse(r.Header.Get("Origin"))
	return err != nil || from.Host == "" || !strings.EqualFold(from.Host, r.Host) && origin(from) != g.public
}

func hostname(host string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
}

// origin leaves out a default port, as browsers do.
func origin(u *url.URL) string {
	port := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), port)
}
