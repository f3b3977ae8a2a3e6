package redact

import (
	"crypto"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/golang-jwt/jwt/v5"
)

// jwtSignature returns the part of a JWT that proves it, which is empty in an unsigned one.
func jwtSignature(value string) (string, bool) {
	if !strings.HasPrefix(value, "ey") || strings.Count(value, ".") != 2 {
		return "", false
	}
	header, ok := jwtHeader(value)
	return value[strings.LastIndexByte(value, '.')+1:], ok && header.Alg+header.Typ != ""
}

func jwtHeader(token string) (header struct{ Alg, Typ string }, ok bool) {
	encoded, _, _ := strings.Cut(token, ".")
	data, ok := decodeBase64(encoded)
	return header, ok && json.Unmarshal(data, &header) == nil
}

// signAnew makes a valid signature the stand-in of each JWT whose key the page has:
// a public key gives way to a new one, and a shared key to its stand-in.
func (r *Replacer) signAnew(keys []*publicKey) {
	tokens := slices.DeleteFunc(slices.Clone(r.entries), func(e *entry) bool { return e.Kind != KindJWT || e.token == "" })
	// An ID token holds the hash of its access token, so that one is settled first.
	for _, holdsHash := range []bool{false, true} {
		for _, e := range tokens {
			signed := e.token[:strings.LastIndexByte(e.token, '.')]
			if claims, _ := decodeBase64(signed[strings.IndexByte(signed, '.')+1:]); strings.Contains(string(claims), `"at_hash"`) != holdsHash {
				continue
			}
			header, _ := jwtHeader(e.token)
			if method := jwt.GetSigningMethod(header.Alg); method != nil {
				r.sign(e, method, signed, keys)
			}
			r.index.add(halfDigest(e.token), halfDigest(r.Text(e.token)), e.derived())
		}
	}
}

func (r *Replacer) sign(e *entry, method jwt.SigningMethod, signed string, keys []*publicKey) {
	signature, _ := decodeBase64(e.Value)
	var key crypto.PrivateKey
	for _, k := range keys {
		if method.Verify(signed, signature, k.key) == nil {
			key = r.replaceKey(k, keys)
		}
	}
	for _, shared := range r.entries {
		if _, isShared := method.(*jwt.SigningMethodHMAC); isShared && shared.Kind != KindJWT && method.Verify(signed, signature, []byte(shared.Value)) == nil {
			key = []byte(shared.StandIn)
		}
	}
	if key == nil {
		return
	}
	// The claims may hold secrets too. Where signing fails, the random stand-in stays.
	if signature, err := method.Sign(r.Text(signed), key); err == nil {
		e.StandIn, e.signed = base64.RawURLEncoding.EncodeToString(signature), true
		r.index.add(e.Value, e.StandIn, e)
	}
}

// halfDigest is how an OpenID Connect ID token names a code or an access token.
func halfDigest(value string) string {
	sum := sha256.Sum256([]byte(value))
	return base64.RawURLEncoding.EncodeToString(sum[:len(sum)/2])
}
