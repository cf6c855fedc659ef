package traffic

import (
	"io"
	"log"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

// serve starts a server that speaks both versions, and counts its connections.
func serve(t *testing.T, secure bool, handle http.HandlerFunc) (url string, connections *atomic.Int64) {
	s, connections := httptest.NewUnstartedServer(handle), new(atomic.Int64)
	s.EnableHTTP2, s.Config.ErrorLog, s.Config.Protocols = true, log.New(io.Discard, "", 0), new(http.Protocols)
	s.Config.Protocols.SetHTTP1(true)
	s.Config.Protocols.SetHTTP2(true)
	s.Config.Protocols.SetUnencryptedHTTP2(true)
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	if secure {
		s.StartTLS()
	} else {
		s.Start()
	}
	t.Cleanup(s.Close)
	return s.URL, connections
}

func generator(t *testing.T, r Request) *Generator {
	g, err := New(r)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Close)
	return g
}

func TestEachProtocolSendsTheWholeRequestOnOneConnection(t *testing.T) {
	for _, c := range []struct {
		secure  bool
		version Version
		major   int
	}{{false, Negotiated, 1}, {false, HTTP2, 2}, {true, Negotiated, 2}, {true, HTTP1, 1}} {
		url, connections := serve(t, c.secure, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if r.ProtoMajor != c.major || r.Method != "PUT" || string(body) != "ping" || r.Header.Get("X-Key") != "k" {
				t.Errorf("%+v: got %s %s with %q and %v", c, r.Proto, r.Method, body, r.Header)
			}
			w.Write(make([]byte, 100_000))
		})
		g := generator(t, Request{
			URL: url, Method: "PUT", Body: []byte("ping"), Header: http.Header{"X-Key": {"k"}}, Version: c.version, Insecure: true,
		})
		if fault := g.Send(t.Context(), 1, 5); fault != "" || connections.Load() != 1 {
			t.Errorf("%+v: fault %q, on %d connections", c, fault, connections.Load())
		}
	}
}

func TestFaultsAreToldApart(t *testing.T) {
	elsewhere, followed := serve(t, false, func(http.ResponseWriter, *http.Request) {})
	handle := func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, elsewhere, http.StatusFound)
		case "/busy":
			w.WriteHeader(http.StatusServiceUnavailable)
		case "/drop":
			panic(http.ErrAbortHandler)
		}
	}
	plain, _ := serve(t, false, handle)
	secure, _ := serve(t, true, handle)
	for url, want := range map[string]Fault{
		plain + "/moved": "", plain + "/busy": "HTTP 503", plain + "/drop": Dropped,
		secure: Untrusted, "https" + plain[len("http"):]: NoHandshake,
	} {
		if got := generator(t, Request{URL: url}).Send(t.Context(), 1, 1); got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
	if followed.Load() != 0 {
		t.Error("it followed a redirect")
	}
}

func TestALoadThatOnlyFailsEndsEarlyAndServesNothing(t *testing.T) {
	url, _ := serve(t, false, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	r, err := generator(t, Request{URL: url}).Run(t.Context(), Load{Clients: 2, Warm: time.Hour, Duration: time.Hour, Patience: time.Minute})
	if err != nil || r.Throughput != 0 || r.Failed != r.Requests || len(r.Errors) != 1 || r.Errors[0].Kind != "HTTP 503" {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestARateThatCannotBeMetKeepsToItsConnectionsAndCountsEveryRequest(t *testing.T) {
	url, connections := serve(t, false, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	load := Load{Rate: 1e6, Clients: 4, Duration: 100 * time.Millisecond, Patience: 10 * time.Millisecond}
	r, err := generator(t, Request{URL: url}).Run(t.Context(), load)
	if err != nil || connections.Load() > 4 || math.Abs(float64(r.Failed)-1e5) > 1 || r.Errors[0].Kind != string(Unsent) {
		t.Errorf("got %+v on %d connections, %v", r, connections.Load(), err)
	}
}

// The outcomes are those of 1,000 requests a second, which take 2 ms unless the server stalls.
func TestAStallShowsInThePercentilesAndQuickRefusalsDoNot(t *testing.T) {
	start := time.Unix(1, 0)
	tally := newTally(start, Load{Duration: 3 * time.Second})
	for i := range 3001 {
		due, wait := start.Add(time.Duration(i)*time.Millisecond), 2
		if i%1000 >= 700 {
			wait += 1000 - i%1000
		}
		tally.add(outcome{due: due, ended: due.Add(time.Duration(wait) * time.Millisecond)})
		tally.add(outcome{due: due, ended: due, fault: "HTTP 503"})
	}
	r := tally.result()
	near := func(got, want float64) bool { return math.Abs(got/want-1) < 0.1 }
	if !near(r.Latency(0.5), 0.002) || !near(r.Latency(0.99), 0.292) || !near(r.Throughput, 1000) || r.Failed != 3001 {
		t.Errorf("got p50 %g and p99 %g in %+v", r.Latency(0.5), r.Latency(0.99), r)
	}
}
