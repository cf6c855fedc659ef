package journal

import (
	"bytes"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/secret"
)

// An Identity is the part of a command line that says what is measured.
// A journal is resumed only by a command with the same.
type Identity struct {
	real, masked []string
}

// NewIdentity returns the identity that consists of the given parts.
func NewIdentity(masker *secret.Masker, parts []string) *Identity {
	return &Identity{real: parts, masked: secret.Apply(masker, parts)}
}

// Matches reports whether a journal was begun by a command with this identity.
func (id *Identity) Matches(h Header) bool {
	if h.Digest == nil {
		return slices.Equal(h.Identity, id.real)
	}
	// What is masked depends on the environment too, so only the digest can tell. The length spares most of them.
	return len(h.Identity) == len(id.real) && bytes.Equal(h.Digest.Sum, id.sum(h.Digest.Salt))
}

// A Digest tells identities apart that are the same once masked.
type Digest struct {
	Salt []byte `json:"salt"`
	Sum  []byte `json:"pbkdf2_sha256"`
}

// digest returns nil for an identity with no secret.
func (id *Identity) digest() *Digest {
	if slices.Equal(id.real, id.masked) {
		return nil
	}
	salt := []byte(rand.Text())
	return &Digest{salt, id.sum(salt)}
}

// sum is slow, as a password's must be, since the rest of the identity stands beside it.
func (id *Identity) sum(salt []byte) []byte {
	// OWASP advises so many, which take about a tenth of a second.
	const iterations = 600_000
	sum, _ := pbkdf2.Key(sha256.New, strings.Join(id.real, "\x00"), salt, iterations, sha256.Size) // the sizes are valid
	return sum
}
