// Package ids names runs, stages and the like, and finds the ones that live in this process
// by name.
package ids

import (
	"crypto/rand"
	"regexp"
	"strings"
)

var form = regexp.MustCompile(`^[a-z2-7]{16}$`)

// New returns an id of 80 random bits.
func New() string { return strings.ToLower(rand.Text()[:16]) }

// Valid reports whether text is a whole id.
func Valid(text string) bool { return form.MatchString(text) }
