package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/gavel/gavel/internal/server/servertest"
)

// startBrowser starts the one Chromium that the tests share, or skips the test.
// It prefers Debian's headless shell, which has the same engine and takes far less time to open a tab.
func startBrowser(t *testing.T) context.Context {
	var path string
	for _, name := range []string{os.Getenv("CHROMIUM"), "/usr/lib/chromium/chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"} {
		if found, err := exec.LookPath(name); err == nil && path == "" {
			path = found
		}
	}
	if path == "" && os.Getenv("CI") == "true" {
		t.Fatal("CI needs Chromium; install it, or set CHROMIUM to its path")
	} else if path == "" {
		t.Skip("Chromium is not installed; install it, or set CHROMIUM to its path")
	}
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(path), chromedp.StartTimeout(2 * time.Minute), chromedp.Flag("no-sandbox", os.Geteuid() == 0)}
	for flag := range strings.FieldsSeq("headless hide-scrollbars disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync disable-dev-shm-usage") {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(release)
	browser, stop := chromedp.NewContext(allocator)
	t.Cleanup(stop)
	must(t, chromedp.Do(browser))
	return browser
}

// screen is the browser at one width.
type screen struct {
	browser context.Context
	width   int64
}

// tab is a browser tab on a service of its own. Any exception or breach of the security policy fails the test.
type tab struct {
	*servertest.Service
	t     *testing.T
	ctx   context.Context
	width int64
}

func openTab(t *testing.T, browser screen, configuration string) tab {
	return openTabOn(t, browser, servertest.Start(t, configuration))
}

func openTabOn(t *testing.T, on screen, s *servertest.Service) tab {
	ctx, closeTab := chromedp.NewContext(on.browser)
	messages := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Source != "network" && message.Source != "recommendation" { // the page is meant to meet a 401 or a 404
				t.Errorf("the browser says: %v", message)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		listening.Wait()
	})
	b := tab{s, t, ctx, on.width}
	b.do(chromedp.EmulateViewport(on.width, 800))
	// A page does not poll while it is hidden, as all but one of a window's tabs are.
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	must(t, err)
	_, err = chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: shortPauses})
	must(t, err)
	return b
}

// shortPauses gives the page a function, endPauses, that ends the pauses between its polls, which last up to a minute.
// Only those timers resolve a promise. The others, such as a toast's, keep their time.
const shortPauses = `{
	const real = setTimeout, pauses = new Set();
	window.setTimeout = (run, delay) => {
		if (String(run).includes('[native code]')) pauses.add(run);
		return real(run, delay);
	};
	window.endPauses = () => {
		pauses.forEach((wake) => wake());
		pauses.clear();
	};
}`

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

// eval gives a JavaScript expression's value as text.
func (b tab) eval(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	must(b.t, err)
	return text
}

// until waits for an expression to hold. Meanwhile it has the page poll early, at growing intervals.
func (b tab) until(expression string) {
	b.t.Helper()
	began := time.Now()
	nextPoll := 100 * time.Millisecond
	for tick := time.Tick(25 * time.Millisecond); ; <-tick {
		otherwise := "false"
		if time.Since(began) > nextPoll {
			otherwise = "endPauses()"
			nextPoll *= 2
		}
		// It fails while a page is loading.
		if met, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean(("+expression+") || "+otherwise+")")); met {
			return
		}
		if time.Since(began) > 45*time.Second {
			b.t.Fatalf("%s never held on %s, which shows:\n%.3000s", expression, b.eval("location.hash"), b.eval("document.body.innerText"))
		}
	}
}

// sees waits for the page to hold each text.
func (b tab) sees(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until("!document.querySelector('main').ariaBusy && document.body.textContent.includes(" + quote(text) + ")")
	}
	b.checkLayout()
}

// visit goes to a route by its parts, and waits until it is drawn.
func (b tab) visit(query string, parts ...string) {
	b.t.Helper()
	for i, part := range parts {
		parts[i] = url.PathEscape(part)
	}
	hash := "#/" + strings.Join(parts, "/") + query
	if b.eval("location.protocol") != "http:" {
		b.do(chromedp.Navigate(b.URL + "/" + hash))
	} else {
		b.eval("(document.querySelector('main').ariaBusy = 'true', location.hash = " + quote(hash) + ")")
	}
	b.until("!document.querySelector('main').ariaBusy && document.querySelector('h1')")
	b.checkLayout()
}

func (b tab) keys(text string) { b.t.Helper(); b.do(chromedp.KeyEvent(text)) }

func (b tab) focus(selector string) {
	b.t.Helper()
	b.until("document.querySelector(" + quote(selector) + ")")
	b.eval("document.querySelector(" + quote(selector) + ").focus()")
}

// click fails the test if a pointer could not get at the element.
func (b tab) click(selector string) {
	b.t.Helper()
	b.focus(selector)
	b.checkLayout()
	if b.eval(underPointer) != "true" {
		b.t.Errorf("%s cannot be clicked on %s", selector, b.eval("location.hash"))
	}
	b.eval("document.activeElement.click()")
}

// shows waits for an element that matches the selector to hold the text.
func (b tab) shows(selector, text string) {
	b.t.Helper()
	b.until("[...document.querySelectorAll(" + quote(selector) + ")].some((element) => element.textContent.includes(" + quote(text) + "))")
	b.checkLayout()
}

// lacks waits until nothing matches the selector.
func (b tab) lacks(selector string) {
	b.t.Helper()
	b.until("!document.querySelector(" + quote(selector) + ")")
}

// submit fills in the open dialog and sends it.
func (b tab) submit(reason, by string) {
	b.t.Helper()
	b.focus("dialog [name=reason]")
	b.eval("(document.activeElement.value = " + quote(reason) + ", document.querySelector('dialog [name=by]').value = " + quote(by) + ")")
	b.click("dialog .primary")
}

// holdReads makes the page's reads hang, as on a stalled connection, until the returned function is called.
func (b tab) holdReads() (release func()) {
	b.eval(`(() => {
		const real = fetch, held = Promise.withResolvers();
		window.release = () => { window.fetch = real; held.resolve(); };
		window.fetch = (url, options) => (options.method ? real(url, options) : held.promise.then(() => real(url, options)));
	})()`)
	return func() { b.eval("release()") }
}

func (b tab) prefer(scheme string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	must(b.t, err)
}

// photograph saves the page if SCREENSHOTS names a folder.
func (b tab) photograph(name string) {
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		b.eval("scrollTo(0, 0)")
		image, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		must(b.t, err)
		must(b.t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%d.png", name, b.width)), image, 0o600))
	}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always marshals
	return string(quoted)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
