package redact

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// signing holds the public keys in a card, by which its page may verify a JWT.
type signing struct{ publicKeys []*publicKey }

// A publicKey is one place at which a key is written.
type publicKey struct {
	key interface{ Equal(crypto.PublicKey) bool }
	// spell returns the texts that write a key as this one is written.
	spell func(crypto.PublicKey) []string
	// standIn is the private half of the key that has taken this one's place.
	standIn crypto.Signer
}

func (s *signing) notePublicKey(key crypto.PublicKey, spell func(crypto.PublicKey) []string) {
	if comparable, ok := key.(interface{ Equal(crypto.PublicKey) bool }); ok &&
		!slices.ContainsFunc(s.publicKeys, func(k *publicKey) bool { return comparable.Equal(k.key) && slices.Equal(k.spell(key), spell(key)) }) {
		s.publicKeys = append(s.publicKeys, &publicKey{key: comparable, spell: spell})
	}
}

// webKey takes a JSON Web Key, whose private members are secrets.
func (f *finder) webKey(members map[string]any) {
	text := func(name string) string { value, _ := members[name].(string); return value }
	for _, name := range []string{"d", "p", "q", "dp", "dq", "qi", "k"} {
		if len(text(name)) >= 16 {
			f.add(KindAPIKey, "private key", text(name))
		}
	}
	number := func(name string) []byte { data, _ := decodeBase64(text(name)); return data }
	curves := map[string]elliptic.Curve{"P-256": elliptic.P256(), "P-384": elliptic.P384(), "P-521": elliptic.P521()}
	switch curve := curves[text("crv")]; {
	case text("kty") == "RSA" && text("e") == "AQAB" && len(number("n")) <= 1024:
		size := len(number("n"))
		f.notePublicKey(&rsa.PublicKey{N: new(big.Int).SetBytes(number("n")), E: 65537}, func(key crypto.PublicKey) []string {
			return webKeyMembers(key.(*rsa.PublicKey).N.FillBytes(make([]byte, size)))
		})
	case curve != nil:
		if key, err := ecdsa.ParseUncompressedPublicKey(curve, slices.Concat([]byte{4}, number("x"), number("y"))); err == nil {
			f.notePublicKey(key, func(key crypto.PublicKey) []string {
				point, _ := key.(*ecdsa.PublicKey).Bytes() // The key is a valid one.
				return webKeyMembers(point[1:1+len(point)/2], point[1+len(point)/2:])
			})
		}
	case text("crv") == "Ed25519" && len(number("x")) == ed25519.PublicKeySize:
		f.notePublicKey(ed25519.PublicKey(number("x")), func(key crypto.PublicKey) []string { return webKeyMembers(key.(ed25519.PublicKey)) })
	}
}

func webKeyMembers(numbers ...[]byte) []string {
	texts := make([]string, len(numbers))
	for i, number := range numbers {
		texts[i] = base64.RawURLEncoding.EncodeToString(number)
	}
	return texts
}

var scriptMember = regexp.MustCompile("(\\w+)[\"']?\\s*:\\s*[\"'`]([\\w-]+)[\"'`]")

// webKeyInScript takes a JSON Web Key that is written as an object around text[at].
func (f *finder) webKeyInScript(text string, at int) {
	const longest = 4 << 10
	before := text[max(0, at-longest):at]
	members := map[string]any{}
	for _, m := range scriptMember.FindAllStringSubmatch(before[strings.LastIndexByte(before, '{')+1:]+upTo(text[at:min(len(text), at+longest)], "}"), -1) {
		members[m[1]] = m[2]
	}
	f.webKey(members)
}

// publicPEM takes the base64 lines of a public key in PEM.
func (s *signing) publicPEM(lines string) {
	der, _ := decodeBase64(lines)
	key, err := x509.ParsePKIXPublicKey(der)
	if k, isRSA := key.(*rsa.PublicKey); err != nil || isRSA && (k.E != 65537 || k.Size() > 1024) {
		return
	}
	width := len(upTo(lines, "\n"))
	s.notePublicKey(key, func(key crypto.PublicKey) []string {
		der, _ := x509.MarshalPKIXPublicKey(key) // It was parsed, or made like one that was.
		var texts []string
		for line := range slices.Chunk([]byte(base64.StdEncoding.EncodeToString(der)), width) {
			texts = append(texts, string(line))
		}
		return texts
	})
}

// replaceKey puts a new key of the same sort wherever the card has this one, and returns its private half.
func (r *Replacer) replaceKey(old *publicKey, all []*publicKey) crypto.PrivateKey {
	if old.standIn != nil {
		return old.standIn
	}
	var made crypto.Signer
	var err error
	switch key := old.key.(type) {
	case *rsa.PublicKey:
		made, err = rsa.GenerateKey(rand.Reader, key.N.BitLen())
	case *ecdsa.PublicKey:
		made, err = ecdsa.GenerateKey(key.Curve, rand.Reader)
	default:
		_, made, err = ed25519.GenerateKey(rand.Reader)
	}
	if err != nil {
		return nil
	}
	for _, k := range all {
		if !k.key.Equal(old.key) {
			continue
		}
		k.standIn = made
		from, to := k.spell(k.key), k.spell(made.Public())
		for i := range min(len(from), len(to)) {
			r.index.add(from[i], to[i], &entry{typed: true})
		}
	}
	return made
}
