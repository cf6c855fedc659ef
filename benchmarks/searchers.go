package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"

	"github.com/sweetspot/sweetspot/internal/study"
)

// This file has the peers of a search over several axes. Each answers with the best run that it saw.

// A timer runs a setting once. It returns nil if that failed.
type timer func(study.Setting) *float64

// randomSearch tries no setting twice.
func randomSearch(axes []study.Axis, runs int, seed uint64, time timer) (best study.Setting) {
	grid, least := study.Grid(axes), math.Inf(1)
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(grid))[:runs] {
		if t := time(grid[i]); t != nil && *t < least {
			best, least = grid[i], *t
		}
	}
	return best
}

// An optuna is a running optuna_peer.py.
type optuna struct {
	cmd  *exec.Cmd
	in   io.WriteCloser
	tell *json.Encoder
	ask  *json.Decoder
}

func (b *bench) startOptuna() (*optuna, error) {
	cmd := exec.CommandContext(b.ctx, "python3", "optuna_peer.py")
	cmd.Stderr = os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return nil, err
	}
	return &optuna{cmd, in, json.NewEncoder(in), json.NewDecoder(out)}, cmd.Start()
}

func (o *optuna) close() {
	o.in.Close()
	o.cmd.Wait() // a fault has already shown in search
}

func (o *optuna) search(axes []study.Axis, runs int, seed uint64, time timer) (study.Setting, error) {
	request := struct {
		Axes map[string][]string `json:"axes"`
		Runs int                 `json:"runs"`
		Seed uint64              `json:"seed"`
	}{map[string][]string{}, runs, seed}
	for _, a := range axes {
		request.Axes[a.Name] = a.Values
	}
	err := o.tell.Encode(request)
	for run := 0; err == nil; run++ {
		var told, setting study.Setting
		err = o.ask.Decode(&told)
		for _, a := range axes {
			setting = setting.With(a.Name, told.Get(a.Name))
		}
		if err == nil && run == runs {
			return setting, nil
		} else if err == nil {
			err = o.tell.Encode(time(setting))
		}
	}
	return nil, fmt.Errorf("optuna: %w; is it installed, by pip install optuna?", err)
}
