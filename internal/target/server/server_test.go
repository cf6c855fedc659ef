package server

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
	"github.com/sweetspot/sweetspot/internal/target/proc"
)

// The test binary also serves as the launcher's helper, and as the server.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case proc.HelperArg:
		proc.Serve(os.Stdin, os.Stdout, os.Stderr)
	case "crash":
		fmt.Fprintln(os.Stderr, "no such database")
		os.Exit(3)
	case "idle":
		time.Sleep(time.Minute)
	case "serve":
		listener, _ := net.Listen("tcp", "127.0.0.1:"+os.Args[1])
		fmt.Println("listening")
		http.Serve(listener, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	default:
		m.Run()
	}
}

func start(t *testing.T, s *Server, port, mode string) error {
	self, _ := os.Executable()
	t.Cleanup(func() { s.Stop() })
	return s.Start(t.Context(), proc.Spec{Args: []string{self, port, mode}}, study.Setting{{Axis: Port, Value: port}})
}

func freePort(t *testing.T) string {
	port, err := FreePort()
	if err != nil {
		t.Fatal(err)
	}
	return port
}

func TestAServerAnswersFromStartUntilStop(t *testing.T) {
	for _, check := range []Check{"tcp://127.0.0.1:{port}", "http://127.0.0.1:{port}/", "log:^listening"} {
		s, port := &Server{Checks: []Check{check}}, freePort(t)
		if err := start(t, s, port, "serve"); err != nil || !answers(t.Context(), "127.0.0.1:"+port) || s.Outcome(nil) != nil {
			t.Fatalf("%s: it is not ready: %v", check, err)
		}
		if err := s.Stop(); err != nil || answers(t.Context(), "127.0.0.1:"+port) {
			t.Errorf("%s: it has not stopped: %v", check, err)
		}
	}
}

func TestAServerThatDiesFailsWithItsLastWords(t *testing.T) {
	err := start(t, &Server{Checks: []Check{"tcp://127.0.0.1:{port}"}}, freePort(t), "crash")
	if f, ok := errors.AsType[*study.Failure](err); !ok || !strings.Contains(f.Reason, "exit status 3") || f.Output != "no such database" {
		t.Errorf("got %#v", err)
	}
}

func TestAServerThatIsNeverReadyIsNotTriedAgain(t *testing.T) {
	err := start(t, &Server{Checks: []Check{"log:listening"}, Patience: 50 * time.Millisecond}, freePort(t), "idle")
	if f, ok := errors.AsType[*study.Failure](err); !ok || !f.Final || !strings.Contains(f.Reason, "no line of its output") {
		t.Errorf("got %#v", err)
	}
}

func TestAPortThatAlreadyAnswersIsRefused(t *testing.T) {
	other := httptest.NewServer(nil)
	defer other.Close()
	_, port, _ := net.SplitHostPort(other.Listener.Addr().String())
	err := start(t, &Server{Checks: []Check{AtURL(other.URL)}}, port, "serve")
	if _, refused := errors.AsType[target.Refusal](err); !refused {
		t.Errorf("got %v", err)
	}
}

func TestAURLGivesTheCheckOfItsPort(t *testing.T) {
	for url, want := range map[string]Check{
		"http://me:pw@127.0.0.1:{port}/a:b": "tcp://127.0.0.1:{port}",
		"HTTPS://localhost?x=1":             "tcp://localhost:https",
		"http://[::1]/":                     "tcp://[::1]:http",
	} {
		if got := AtURL(url); got != want {
			t.Errorf("%s: got %s", url, got)
		}
	}
}
