// Package console serves the web console: static files, with no build step,
// that use the HTTP API as any client does. They hold no data, so they need no token.
package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"time"
)

//go:embed assets
var assets embed.FS

// policy allows only these files and the API. With Trusted Types required and
// no policy allowed, the browser refuses every way of turning text into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Register adds the console's page at / and its files under /assets/.
func Register(mux *http.ServeMux) error {
	// Do not use the system's media types. Some machines have .js wrong, and a browser then refuses to run the module.
	mediaTypes := map[string]string{".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
	return fs.WalkDir(assets, "assets", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		body, err := assets.ReadFile(name)
		pattern := "GET /" + name
		if name == "assets/index.html" {
			pattern = "GET /{$}"
		}
		mux.Handle(pattern, file{mediaTypes[path.Ext(name)], fmt.Sprintf(`"%.12x"`, sha256.Sum256(body)), body})
		return err
	})
}

type file struct {
	mediaType, tag string
	body           []byte
}

func (f file) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", f.mediaType+"; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Referrer-Policy", "same-origin")
	// Make the browser revalidate each time, so that it never mixes the files of two releases.
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", f.tag)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(f.body))
}
