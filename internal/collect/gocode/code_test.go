package gocode

import (
	"strings"
	"testing"
)

func TestAWrapperIsSkippedForItsCaller(t *testing.T) {
	lines := strings.Split(`func (v *Int) Add(n int64) {
	v.i.Add(n)
}
func (w *Wrap) Lock() {
	if !w.off { w.mu.Lock() }
}
func (m *Map) Add(key string) {
	m.find(key).hits.Add(1)
	if ok {
		iv.Add(1)
	}
}`, "\n")
	c := Code{Packages: []string{"m"}, Source: func(file string) (string, []string) { return file, lines }}
	atomic, lock := Call{"sync/atomic.(*Int64).Add", "std", 1}, Call{"sync.(*Mutex).Lock", "std", 1}
	caller := Call{"m.(*Map).Add", "m.go", 10}
	for want, stacks := range map[int][][]Call{
		10: {{atomic, {"m.(*Int).Add", "m.go", 2}, caller}, {lock, {"m.(*Wrap).Lock", "m.go", 5}, caller}},
		8:  {{atomic, {"m.(*Map).Add", "m.go", 8}, caller}},
		2:  {{atomic, {"m.(*Int).Add", "m.go", 2}, {"testing.(*B).runN", "std", 1}}},
	} {
		for _, stack := range stacks {
			if at, _ := c.Blame(stack); at.Line != want {
				t.Errorf("%v: blamed line %d, want %d", stack, at.Line, want)
			}
		}
	}
	if at := c.StatementOf(Call{"m.(*Map).Add", "m.go", 12}); at.Line != 10 {
		t.Errorf("a closing brace was charged to line %d", at.Line)
	}
}
