package threads

type recorded struct {
	*Recording
	CPU float64
}
