//go:build !linux

package machine

// ReadTree reports false: only Linux shows the processes of a tree while they run.
func ReadTree(int) (Tree, bool) { return Tree{}, false }

// Memory returns zeros, which stand for no reading.
func (Tree) Memory() (largest, all int64) { return 0, 0 }

func (Tree) Commands() string { return "" }
