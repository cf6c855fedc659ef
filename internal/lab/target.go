package lab

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/collect/gocode"
	"github.com/sweetspot/sweetspot/internal/collect/goprofile"
	"github.com/sweetspot/sweetspot/internal/lab/child"
	"github.com/sweetspot/sweetspot/internal/lab/probe"
	"github.com/sweetspot/sweetspot/internal/lab/workload"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
	"github.com/sweetspot/sweetspot/internal/target/proc"
)

// A childTarget takes each sample of a design in a child process.
type childTarget struct {
	target.Stateless
	launcher *proc.Launcher
	design   design
}

// run returns the request for a workload, repeated until the clock's own noise is small beside it.
func (s *setup) run(p workload.Params) child.Request {
	return child.Request{Workload: p, Duration: s.region()}
}

// region is the shortest timed region. Most noise comes with the process and the moment,
// and not from the clock, so many short samples decide more than a few long ones.
func (s *setup) region() time.Duration {
	if s.Full {
		return 100 * time.Millisecond
	}
	return 10 * time.Millisecond
}

// Open makes the design's data, if it has any.
func (t *childTarget) Open(ctx context.Context) ([]string, error) {
	if t.design.prepare == nil {
		return nil, nil
	}
	note, err := t.design.prepare(ctx)
	return []string{note}, err
}

// Close ends the launcher, which starts again for the next study.
func (t *childTarget) Close(context.Context) error { return t.launcher.Close() }

func (t *childTarget) Run(ctx context.Context, s study.Setting, timeout time.Duration) (study.Sample, error) {
	return t.launch(ctx, s, t.design.request(s), nil, timeout)
}

func (t *childTarget) launch(
	ctx context.Context, s study.Setting, r child.Request, env []string, timeout time.Duration,
) (study.Sample, error) {
	s = slices.Concat(t.design.by, s)
	self, err := os.Executable()
	if err != nil {
		return study.Sample{}, err
	}
	cpus, err := target.CPUs(s)
	if err != nil {
		return study.Sample{}, err
	}
	if r.Probe != nil {
		env = probe.Environ
	}
	request, _ := json.Marshal(r) // it holds only numbers and strings
	res, err := t.launcher.Run(ctx, proc.Spec{
		Args: []string{self, child.Arg, string(request)}, CPUs: cpus, Timeout: timeout, Keep: []string{`^\{"Sample"`},
		Env: slices.Concat([]string{"GOMAXPROCS=", "GOGC="}, target.Environ(s), env),
	})
	if err != nil {
		return study.Sample{}, err
	}
	if f := res.Failure(); f != nil {
		return study.Sample{}, f
	}
	var reply child.Reply
	if err := json.Unmarshal([]byte(strings.Join(res.Kept[0].Stdout, "")), &reply); err != nil {
		return study.Sample{}, &study.Failure{Reason: "it printed no result", Output: res.Tail}
	}
	if reply.Failure != nil {
		return study.Sample{}, reply.Failure
	}
	u, region := &res.Usage, new(study.Usage)
	if reply.Sample.Usage != nil {
		region = reply.Sample.Usage
	}
	u.Wall, u.User, u.System, u.Ops = region.Wall, region.User, region.System, region.Ops
	reply.Sample.Usage = u
	return reply.Sample, nil
}

func (t *childTarget) Profile(ctx context.Context, s study.Setting, r goprofile.Request) (goprofile.Run, error) {
	request := t.design.request(s)
	request.Record, request.Path, request.Duration = r.Kind, r.Path, r.Duration
	sample, err := t.launch(ctx, s, request, r.Env, 10*time.Minute)
	if err != nil {
		return goprofile.Run{}, err
	}
	return goprofile.Run{Wall: sample.Usage.Wall, Ops: sample.Usage.Ops, Crowded: sample.Usage.Crowded}, nil
}

// Code treats the workloads as the user's code.
func (t *childTarget) Code() gocode.Code {
	return gocode.Code{
		Packages: []string{reflect.TypeFor[workload.Params]().PkgPath()},
		Source: func(file string) (string, []string) {
			shown := path.Join(path.Base(path.Dir(file)), path.Base(file))
			name, _ := strings.CutPrefix(shown, "workload/")
			text, _ := workload.Source.ReadFile(name) // a file of another package has only its line's number
			return shown, strings.Split(string(text), "\n")
		},
	}
}
