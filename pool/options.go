package pool

import (
	"errors"
	"fmt"
)

// An Option configures a pool. An invalid one is an error that names it,
// returned by Wait, ForEach or Map before any task runs.
type Option struct{ apply func(*config) }

// Min keeps the limit at n or above. The default is 1.
func Min(n int) Option { return Option{func(c *config) { c.min = &n }} }

// Max keeps the limit at n or below. The default is 256, or Min if that is more.
func Max(n int) Option { return Option{func(c *config) { c.max = &n }} }

// Fixed sets the limit to n for good. It cannot be combined with Min or Max.
func Fixed(n int) Option { return Option{func(c *config) { c.fixed = &n }} }

// Observe has f called about every 50 ms while tasks run, and once at the end.
// Calls never overlap. The pool cannot rescue blocked tasks while f runs, so f
// should be quick, and must not use the pool.
func Observe(f func(Stats)) Option { return Option{func(c *config) { c.observe = &f }} }

// Stats describe a pool at one moment.
type Stats struct {
	Limit      int     // how many tasks may run at once
	Throughput float64 // tasks completed each second, since the previous Stats
}

// A config is the options as given. What was not given is nil.
type config struct {
	min, max, fixed *int
	observe         *func(Stats)
}

const defaultMax = 256

// settings are the options once they are checked.
type settings struct {
	min, max int
	observe  func(Stats)
}

func resolve(opts []Option) (settings, error) {
	var c config
	s := settings{min: 1, max: 1}
	for _, o := range opts {
		if o.apply == nil {
			return s, errors.New("pool: an Option is empty; make it with Min, Max, Fixed or Observe")
		}
		o.apply(&c)
	}
	for i, n := range []*int{c.min, c.max, c.fixed} {
		if n != nil && *n < 1 {
			return s, fmt.Errorf("pool: %s(%d): a limit must be 1 or more", []string{"Min", "Max", "Fixed"}[i], *n)
		}
	}
	switch {
	case c.fixed != nil && (c.min != nil || c.max != nil):
		return s, fmt.Errorf("pool: Fixed(%d) leaves nothing for Min or Max to bound; give one or the other", *c.fixed)
	case c.min != nil && c.max != nil && *c.min > *c.max:
		return s, fmt.Errorf("pool: Min(%d) is above Max(%d)", *c.min, *c.max)
	case c.observe != nil && *c.observe == nil:
		return s, errors.New("pool: Observe(nil): give it a function")
	case c.observe != nil:
		s.observe = *c.observe
	}
	if c.fixed != nil {
		c.min, c.max = c.fixed, c.fixed
	}
	if c.min != nil {
		s.min = *c.min
	}
	if s.max = max(defaultMax, s.min); c.max != nil {
		s.max = *c.max
	}
	return s, nil
}
