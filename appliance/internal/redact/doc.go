// Package redact replaces the secrets in a card with random stand-ins of the
// same shape, so that the card is safe to share and still replays.
//
// A value is a secret by its name (Proxy-Authorization, csrf-token, XSRF-TOKEN, authenticity_token),
// by its format, or by its use: it is in the path of a link that signs in, the text before it
// announces it, or a sign-in handed it out and the page sends it on. Labels, ids, pagination tokens
// and public keys stay. So does what the page makes up that proves nothing alone, such as an OAuth
// state or a nonce.
//
// A stand-in is drawn at random, never derived. It keeps the secret's length, its pattern of digits
// and cases, its punctuation and a prefix such as sk_live_, so that it passes the app's own checks.
// A card number keeps its first and last four digits, and has a right check digit.
//
// A secret is recognised under four layers of escapes and two of base64, in hex and UTF-16, as the
// SHA-256 of a password, in a compressed body, and as a piece of 12 characters or more. One under 8
// characters is replaced only as a word of its own, outside code. One under 6, or a common one, is
// replaced only in its step and in fields that hold secrets, so that the user admin survives the
// password admin.
//
// What the page checks for itself is made to fit. A JWT that it verifies is signed anew with a
// stand-in key, a request's signature matches whatever the replay computes, and integrity and
// policy hashes become those of the redacted code.
package redact
