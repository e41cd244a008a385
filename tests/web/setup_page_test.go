package web

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/compiler"
)

// The first network of testdata/setup_networks.ts.
const (
	ssid     = `Café "<b>&amp;'`
	password = "pass w+rd&é"
)

func command(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, name, args...)
}

func startSetupPage(t *testing.T) (app *running, url string) {
	compiled, err := compiler.CompileFile("testdata/setup_page.ts", compiler.Options{})
	app = start(t, apps.Config{Name: "setup", Image: encode(t, compiled, err), Heap: smallHeap, Env: env{"PORT": "0"}, DataFolder: t.TempDir()})
	offer := app.line()
	_, url, found := strings.Cut(offer, " and open ")
	if !found || !strings.HasPrefix(url, "http://127.0.0.1:") {
		t.Fatal(offer)
	}
	return app, url
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is missing from:\n%s", part, text)
	}
}

func TestSetupPageWithCurl(t *testing.T) {
	t.Parallel()
	app, url := startSetupPage(t)
	curl := func(args ...string) string {
		printed, err := command(t, "curl", append([]string{"--disable", "--noproxy", "*", "--silent", "--show-error", "--include", url}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, printed)
		}
		return string(printed)
	}
	contains(t, curl(), "&lt;img src=x&gt;")
	contains(t, curl("--head"), "content-type: text/html")
	contains(t, curl("--http1.0", "--data", "ssid="), "Choose a network")
	contains(t, curl("--form-string", "ssid="+ssid, "--form-string", "password="+password, "--header", "Expect: 100-continue"), "Joined Café")
	contains(t, app.line(), `On "`+ssid)
	same(t, "ended: <nil>", app.line())
}

// browser drives one page of Chromium through the DevTools protocol, over a pair of pipes.
type browser struct {
	t        *testing.T
	commands *os.File
	replies  *bufio.Reader
	session  string
	count    int
	loads    int
}

type devToolsMessage struct {
	ID     int
	Method string
	Error  *struct{ Message string }
	Result struct {
		TargetID, SessionID string
		Result              struct{ Value, Description string }
	}
}

func openBrowser(t *testing.T) *browser {
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + t.TempDir(), "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--remote-debugging-pipe",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	chromium := command(t, "chromium", args...)
	theirCommands, commands, _ := os.Pipe() // Start fails without them.
	replies, theirReplies, _ := os.Pipe()
	chromium.ExtraFiles = []*os.File{theirCommands, theirReplies}
	chromium.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := chromium.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = theirCommands.Close(), theirReplies.Close()
	t.Cleanup(func() {
		// Its helpers would go on writing to the profile.
		_ = syscall.Kill(-chromium.Process.Pid, syscall.SIGKILL)
		_, _, _ = chromium.Wait(), commands.Close(), replies.Close()
	})
	b := &browser{t: t, commands: commands, replies: bufio.NewReader(replies)}
	target := b.call("Target.createTarget", map[string]any{"url": "about:blank"}).Result.TargetID
	b.session = b.call("Target.attachToTarget", map[string]any{"targetId": target, "flatten": true}).Result.SessionID
	b.call("Page.enable", map[string]any{})
	return b
}

func (b *browser) next() (message devToolsMessage) {
	text, err := b.replies.ReadBytes(0)
	if err == nil {
		err = json.Unmarshal(text[:len(text)-1], &message)
	}
	if err != nil || message.Error != nil {
		b.t.Fatalf("Chromium gave %s: %v", text, err)
	}
	if message.Method == "Page.loadEventFired" {
		b.loads++
	}
	return message
}

func (b *browser) call(method string, params map[string]any) devToolsMessage {
	b.count++
	message := map[string]any{"id": b.count, "method": method, "params": params}
	if b.session != "" {
		message["sessionId"] = b.session
	}
	put(b.commands, string(must(json.Marshal(message)))+"\x00")
	for {
		if reply := b.next(); reply.ID == b.count {
			return reply
		}
	}
}

// evaluate gives an expression's value if that is a string, or else its description.
func (b *browser) evaluate(expression string) string {
	result := b.call("Runtime.evaluate", map[string]any{"expression": expression}).Result.Result
	return result.Value + result.Description
}

// navigate runs a script that leaves the page, and gives the text of the next.
func (b *browser) navigate(script string) string {
	b.evaluate(`window.leaving = true; void setTimeout(() => {` + script + `})`)
	for {
		for b.loads == 0 {
			b.next()
		}
		b.loads = 0
		if text := b.evaluate(`window.leaving ? "" : document.body.innerText`); text != "" {
			return text
		}
	}
}

func TestSetupPageWithChromium(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	app, url := startSetupPage(t)
	contains(t, b.navigate(fmt.Sprintf("location.href = %q", url)), ssid)
	same(t, "no markup", b.evaluate(`document.querySelector("b, img")?.outerHTML ?? "no markup"`))
	contains(t, b.navigate(`document.querySelector("button").click()`), "Choose a network")
	contains(t, b.navigate(fmt.Sprintf(`
		document.querySelector("[type=radio]").click();
		document.querySelector("[type=password]").value = %q;
		document.querySelector("button").click();`, password)), "Joined "+ssid)
	contains(t, app.line(), `On "`+ssid)
}
