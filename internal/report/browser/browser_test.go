// Package browser tests the HTML reports in headless Chromium. It is a module of
// its own, to keep chromedp out of users' builds. With -shots DIR it saves screenshots.
package browser

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

var shots = flag.String("shots", "", "save screenshots in this folder")

// inputs returns a file for each kind of report.
func inputs(t *testing.T, dir string) map[string]string {
	const saved = "../../cli/testdata/format1/"
	files := map[string]string{"sweep": "../../../docs/examples/pigz.jsonl", "grid": saved + "run.json", "cause": saved + "bench.json",
		"comparison": saved + "base.json", "lab": saved + "lab.json"}
	var machines, fifty strings.Builder
	for procs := 1; procs <= 128; procs *= 2 {
		n := float64(procs)
		for i, cpu := range []string{"Large server", "</script><img src=x onerror=alert(1)>"} {
			fmt.Fprintf(&machines, "goos: linux\ncpu: %s\nBenchmarkServe-%d 1 %g ns/op\n", cpu, procs, 1000*(1+0.02*(n-1)+0.001*float64(i)*n*(n-1))/n)
		}
		for i := range 50 {
			fmt.Fprintf(&fifty, "BenchmarkDecode/size=%d-%d 1 %g ns/op\n", i+1, procs, 1000/min(n, float64(i+1)))
		}
	}
	for name, text := range map[string]string{"machines": machines.String(), "fifty": fifty.String()} {
		files[name] = filepath.Join(dir, name+".txt")
		if err := os.WriteFile(files[name], []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

// layoutFaults lists what sticks out of the page or its chart, and labels that overlap.
const layoutFaults = `(() => {
	const faults = [], root = document.documentElement;
	if (root.scrollWidth > root.clientWidth) faults.push("the page scrolls sideways");
	for (const svg of document.querySelectorAll("svg")) {
		const frame = svg.getBoundingClientRect(), texts = [...svg.querySelectorAll("text")], boxes = texts.map(t => t.getBoundingClientRect());
		boxes.forEach((a, i) => {
			if (a.left < frame.left - 1 || a.right > frame.right + 1) faults.push("cut off: " + texts[i].textContent);
			boxes.slice(0, i).forEach((b, j) => {
				if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > a.height / 3)
					faults.push("overlap: " + texts[i].textContent + " and " + texts[j].textContent);
			});
		});
	}
	return faults;
})()`

const firstPoint = `(() => {
	const point = document.querySelector(".point");
	point.scrollIntoView({block: "center", behavior: "instant"});
	const box = point.getBoundingClientRect();
	return [box.x + box.width / 2, box.y + box.height / 2];
})()`

func TestReports(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(dir, "sweetspot")
	if out, err := exec.Command("go", "build", "-C", "../../..", "-o", program, "./cmd/sweetspot").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, chromedp.WSURLReadTimeout(time.Minute))...)
	defer cancel()
	ctx, cancel = chromedp.NewContext(ctx)
	defer cancel()

	var mu sync.Mutex
	var troubles []string
	chromedp.ListenTarget(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			troubles = append(troubles, e.ExceptionDetails.Error())
		case *runtime.EventConsoleAPICalled:
			troubles = append(troubles, "console."+e.Type.String())
		case *log.EventEntryAdded:
			troubles = append(troubles, e.Entry.Text)
		case *network.EventRequestWillBeSent:
			if e.Type != network.ResourceTypeDocument && !strings.HasPrefix(e.Request.URL, "data:") {
				troubles = append(troubles, "a request for "+e.Request.URL)
			}
		}
	})

	for name, input := range inputs(t, dir) {
		t.Run(name, func(t *testing.T) {
			page := filepath.Join(dir, name+".html")
			if out, err := exec.Command(program, "report", input, "-o", page).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			checkPage(ctx, t, name, "file://"+page)
			mu.Lock()
			defer mu.Unlock()
			if troubles != nil {
				t.Error(troubles)
			}
			troubles = nil
		})
	}
}

func checkPage(ctx context.Context, t *testing.T, name, url string) {
	do := func(actions ...chromedp.Action) {
		t.Helper()
		if err := chromedp.Run(ctx, actions...); err != nil {
			t.Fatal(err)
		}
	}
	inks := map[string]string{}
	for _, view := range []struct {
		name, media, scheme string
		width               int64
	}{{"phone", "screen", "dark", 375}, {"print", "print", "dark", 720}, {"desktop", "screen", "light", 1280}} {
		var faults []string
		var ink string
		do(chromedp.EmulateViewport(view.width, 900),
			emulation.SetEmulatedMedia().WithMedia(view.media).WithFeatures([]*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}}),
			chromedp.Navigate(url), chromedp.Evaluate(layoutFaults, &faults), chromedp.Evaluate(`getComputedStyle(document.body).color`, &ink))
		if inks[view.name] = ink; len(faults) > 0 {
			t.Errorf("%s: %q", view.name, faults)
		}
		if *shots != "" {
			var png []byte
			do(chromedp.EmulateViewport(view.width, 2200), chromedp.CaptureScreenshot(&png), chromedp.EmulateViewport(view.width, 900))
			if err := os.WriteFile(filepath.Join(*shots, name+"-"+view.name+".png"), png, 0o666); err != nil {
				t.Error(err)
			}
		}
	}
	if inks["phone"] == inks["desktop"] || inks["print"] != inks["desktop"] {
		t.Errorf("dark should differ from light, and print should be light: %v", inks)
	}

	var at [2]float64
	var tip string
	do(chromedp.Evaluate(firstPoint, &at), chromedp.Poll(`new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))`, nil))
	do(chromedp.MouseEvent("mouseMoved", at[0], at[1]), chromedp.Poll(`!document.getElementById("tip").hidden && document.getElementById("tip").textContent`, &tip))
	if !strings.ContainsAny(tip, "0123456789") {
		t.Errorf("pointing at a point shows %q", tip)
	}
	if name == "fifty" {
		var left int
		do(chromedp.SendKeys("#filter", "size=4", chromedp.ByQuery), chromedp.Evaluate(`document.querySelectorAll("nav li:not([hidden])").length`, &left))
		if left != 11 {
			t.Errorf("the filter leaves %d entries, want 11", left)
		}
	}
}
