package emulator

import "testing"

func TestRewritingRenamesHookedFunctionsAndKeepsEveryLine(t *testing.T) {
	const source = "package runtime\n\ntype g struct {\n\tid int\n}\n\nfunc (m *M) Lock() { dropg() }\n\nfunc (n *N) Lock() {}\n\nfunc dropg() {}\n"
	const want = "package runtime\n\ntype g struct {\n\tid int\n" + goroutineFields +
		"}\n\nfunc (m *M) realLock() { dropg() }\n\nfunc (n *N) Lock() {}\n\nfunc realDropg() {}\n"
	if got := rewrite([]byte(source), "runtime", []string{"*M.Lock", "dropg"}); string(got) != want {
		t.Errorf("got\n%s", got)
	}
	if got := rewrite([]byte(source), "sync", []string{"other"}); got != nil {
		t.Errorf("a file with no hook became\n%s", got)
	}
}
