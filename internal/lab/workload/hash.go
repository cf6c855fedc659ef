package workload

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/sweetspot/sweetspot/internal/hash/tree"
)

// hash runs the hasher over the folder Path. Want is the Fold of its DataSet.
func hash(p Params) (Trial, error) {
	return Trial{Run: func() (int, error) {
		var fold uint64
		_, err := tree.Hash(context.Background(), tree.Options{Workers: p.Workers},
			func(s *tree.Source[struct{}]) error { return s.Path(p.Path) },
			func(r *tree.Result[struct{}]) error {
				if r.Err != nil {
					return fmt.Errorf("%s: %w", r.Path(), r.Err)
				}
				fold += binary.BigEndian.Uint64(r.Sum[:])
				return nil
			})
		if err != nil {
			return 0, err
		}
		return 1, expect(fold, p.Want)
	}}, nil
}
