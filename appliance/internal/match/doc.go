// Package match finds the recorded exchange that means the same as a request,
// or says why there is none. docs/matching.md gives the main rules.
//
// # Comparing
//
// Socket.IO's cache buster, t beside EIO, does not count. JSON is compared as values, also
// inside a string. GraphQL is compared by name, document or persisted hash, and variables,
// whatever the method, and batches are split and joined. A Range gets the recording of that
// range, or a cut from one that holds it. Accept, Accept-Language and Origin choose among
// recordings and cause no miss; trace ids and signatures never count. A recorded 304 is sent
// only to a page that sends the same validator, and otherwise its 200 is.
//
// # Credentials
//
// A fetch, a socket or a form post needs the credentials that its recording carried. Another
// value is accepted when the capture used it under that name and the server had not refused
// it, when the app, a route or an overlay gave it to the page, when the recorded one stood in
// a script and this one has its shape, or when the page computed the recorded one. Cookies
// are not compared after a restored state or for the caller's own browser. A recorded 401 or
// 403 does not answer a request that brings the credential which the recorded one lacked.
//
// # Minted values
//
// A value may differ only if the capture minted the old one and this run the new one, and a
// literal match beats a minted one. Clock readings are recognised as milliseconds, seconds,
// base 36 or 16 and date strings, also when moved by whole minutes. Random values are
// recognised as decimals, toString slices, UUIDs, ULIDs, nanoids, hex, base64 and the SHA-256
// of such a text. Under 5 characters or 6 digits, nothing is random. A match ties the old value
// to the new, and later bodies, headers such as Location, and messages carry the new one.
//
// An import has no record of what its page minted. There a time may differ if it lies within
// 10 s before or 5 s after its request, and so may cache busters (_, cb, nocache, nonce).
// Fields such as requestId and state may differ if this run minted the new value.
//
// Durations, values in an alphabet of the app's own and values inside a base64 body are not
// recognised, and miss when they differ.
//
// # Among equal requests
//
// A read whose minted values are exactly those of an unused recording gets that one. Otherwise:
//
//  1. A read gets a recording made after the writes that this run has sent, and before the
//     others. Writes to its own resource decide first; beacons and analytics do not count.
//  2. Recordings are used in turn, and the last repeats. A POST that repeats so is harm, unless
//     it retries a failure, has the same Idempotency-Key, is polled, or only reads.
//  3. A read that is sent again before its answer came, as in React's development mode, gets the
//     same recording. A recording that belongs to a later action is kept for it.
//
// A server's socket message waits for the client's message before it, or for the one whose id
// it answers. Heartbeats (ping, pong, heartbeat, and those of Socket.IO, Phoenix and SignalR)
// hold back only their own answer. A socket that is opened once more may send its messages with new ids.
//
// A project's rules apply to the recordings too, and a recording that matches without them wins.
package match
