package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/stats"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target/proc"
	"github.com/sweetspot/sweetspot/internal/target/server"
)

// This file sets the built-in load beside hey, oha and wrk.

// serving runs f while ./service answers at a URL, on the first CPU.
func (b *bench) serving(kind, workers string, f func(url string) error) error {
	port, err := server.FreePort()
	if err != nil {
		return err
	}
	s := server.Server{Checks: []server.Check{server.Check("tcp://127.0.0.1:" + port)}}
	defer s.Stop()
	spec := proc.Spec{Args: []string{b.path("service"), kind, workers, port}, CPUs: []int{0}}
	if err := s.Start(b.ctx, spec, nil); err != nil {
		return err
	}
	return f("http://127.0.0.1:" + port + "/")
}

// client runs a load on the second CPU, and returns its stdout and its usage.
func (b *bench) client(args ...string) (string, study.Usage, error) {
	r, err := b.launcher.Run(b.ctx, proc.Spec{Args: args, CPUs: []int{1}, Keep: []string{"."}})
	if err != nil {
		return "", study.Usage{}, err
	}
	if r.Fault != "" && len(r.Kept[0].Stdout) == 0 {
		return "", r.Usage, fmt.Errorf("%s: %s: %s", args[0], r.Fault, r.Tail)
	}
	return strings.Join(r.Kept[0].Stdout, "\n"), r.Usage, nil
}

// ownLoad takes one sample of the built-in load, with no warm-up.
func (b *bench) ownLoad(url, load, duration string) (result.Metrics, study.Usage, error) {
	out, usage, err := b.client(b.path("sweetspot"), "load", "-url", url, "-p", load, "-duration", duration,
		"-warm", "0s", "-rounds", "1", "-format", "json", "-journal", "/dev/null")
	var r document.Report
	if err == nil {
		err = json.Unmarshal([]byte(out), &r)
	}
	if err != nil {
		return nil, usage, err
	}
	if p := r.Studies[0].Points[0]; p.Failure != nil {
		return nil, usage, p.Failure
	}
	return r.Studies[0].Points[0].Metrics, usage, nil
}

func trafficSuite(b *bench) error {
	for _, part := range []struct {
		kind, workers string
		run           func(*bench, string) error
	}{
		{"empty", "1", efficiency}, {"uneven", "64", latencies}, {"stall", "64", stalls},
		{"empty", "1", flatMemory}, {"lock", "1", boundedBacklog},
	} {
		if !b.cases.MatchString(part.kind) {
			continue
		}
		if err := b.serving(part.kind, part.workers, func(url string) error { return part.run(b, url) }); err != nil {
			return err
		}
	}
	return nil
}

var printedRate = regexp.MustCompile(`Requests/sec:\s+([\d.]+)`)

// efficiency compares the requests for each second of the client's CPU time, with 32 connections.
func efficiency(b *bench, url string) error {
	const seconds = 3
	tools := [][]string{
		{"sweetspot"}, {"hey", "-c", "32", "-z", "3s", url},
		{"oha", "--no-tui", "-c", "32", "-z", "3s", url}, {"wrk", "-t", "1", "-c", "32", "-d", "3s", url},
	}
	perCPU := make([][]float64, len(tools))
	for range b.repeats(7) {
		for _, i := range rand.Perm(len(tools)) {
			rate, usage, err := b.rateOf(tools[i], url)
			if err != nil {
				return err
			}
			perCPU[i] = append(perCPU[i], seconds*rate/usage.CPU())
		}
	}
	own := contender{seconds: perCPU[0]}
	for i, tool := range tools[1:] {
		peer := contender{seconds: perCPU[i+1]}
		text := fmt.Sprintf("%.0f requests for a CPU second, against %s's %.0f: %.2f×",
			own.median(), tool[0], peer.median(), peer.over(&own))
		if tool[0] == "hey" {
			b.target(peer.over(&own) >= 1, "%s (at least 1)", text)
		} else {
			fmt.Println("      ", text)
		}
	}
	return nil
}

func (b *bench) rateOf(tool []string, url string) (float64, study.Usage, error) {
	if tool[0] == "sweetspot" {
		m, usage, err := b.ownLoad(url, "clients=32", "3s")
		if err != nil {
			return 0, usage, err
		}
		return m.Find("rps").Median, usage, nil
	}
	out, usage, err := b.client(tool...)
	m := printedRate.FindStringSubmatch(out)
	if m == nil {
		return 0, usage, fmt.Errorf("%s printed no rate (%v)", tool[0], err)
	}
	rate, err := strconv.ParseFloat(m[1], 64)
	return rate, usage, err
}

// besideOha returns the median of each round's p50 and p99, first ours and then oha's, at 1,000 requests a second.
func (b *bench) besideOha(url string) (own, peer [2]float64, _ error) {
	var figures [4][]float64
	for range b.repeats(7) {
		m, _, err := b.ownLoad(url, "rate=1000", "3s")
		if err != nil {
			return own, peer, err
		}
		out, _, err := b.client("oha", "--no-tui", "--output-format", "json", "--latency-correction", "-w",
			"-q", "1000", "-c", "512", "-z", "3s", url)
		var oha struct{ LatencyPercentiles struct{ P50, P99 float64 } }
		if err == nil {
			err = json.Unmarshal([]byte(out), &oha)
		}
		if err != nil {
			return own, peer, err
		}
		p := oha.LatencyPercentiles
		for i, v := range []float64{m.Find("p50").Median, m.Find("p99").Median, p.P50, p.P99} {
			figures[i] = append(figures[i], v)
		}
	}
	median := func(i int) float64 { return stats.Median(slices.Clone(figures[i])) }
	return [2]float64{median(0), median(1)}, [2]float64{median(2), median(3)}, nil
}

func latencies(b *bench, url string) error {
	own, peer, err := b.besideOha(url)
	if err != nil {
		return err
	}
	for i, name := range []string{"p50", "p99"} {
		b.target(math.Abs(own[i]/peer[i]-1) <= 0.1, "%s is %.1f ms, against oha's %.1f ms: %.2f× (within 10%%)",
			name, 1e3*own[i], 1e3*peer[i], own[i]/peer[i])
	}
	return nil
}

func stalls(b *bench, url string) error {
	own, peer, err := b.besideOha(url)
	if err == nil {
		b.target(own[1] >= 0.25, "with a stall of 300 ms in each second, p99 is %.0f ms, and oha's %.0f ms (at least 250)",
			1e3*own[1], 1e3*peer[1])
	}
	return err
}

// growth returns the peak memory of a short run and of a long one, in MiB, and the long one's requests.
func (b *bench) growth(url, load, short, long string) (before, after, requests float64, _ error) {
	_, first, err := b.ownLoad(url, load, short)
	if err != nil {
		return 0, 0, 0, err
	}
	m, second, err := b.ownLoad(url, load, long)
	if err != nil {
		return 0, 0, 0, err
	}
	return float64(first.PeakRSS) / (1 << 20), float64(second.PeakRSS) / (1 << 20), m.Find("requests").Median, nil
}

func flatMemory(b *bench, url string) error {
	before, after, requests, err := b.growth(url, "clients=32", "2s", "30s")
	if err == nil {
		b.target(requests >= 1e6 && after <= 1.15*before, "memory is %.0f MiB after 2 s, and %.0f MiB after %.1f million requests",
			before, after, requests/1e6)
	}
	return err
}

func boundedBacklog(b *bench, url string) error {
	before, after, _, err := b.growth(url, "rate=100k", "2s", "20s")
	if err == nil {
		b.target(after <= 1.25*before, "at 1,000 times the server's capacity, memory is %.0f MiB after 2 s, and %.0f MiB after 20 s",
			before, after)
	}
	return err
}
