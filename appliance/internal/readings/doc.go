// Package readings keeps what a captured page read from its clocks and drew at
// random, turns that into a card's realms, and keeps secrets out of them.
//
// Values are kept by call stack, not by task. A replay runs tasks in another order and number than the capture,
// but the place in the code that asks stays the same, and a timer that runs more often shifts only its own values.
// A stack is dear, so only the first 128 calls of each kind in a task are looked up, and 16 of performance.now.
//
// # What a card keeps
//
//   - Each reading of the time, but for a place that read the clock over 24 times between two inputs and
//     sent nothing, such as an animation.
//   - A seed for each place that drew numbers, bytes, UUIDs or a secret key. Seeds are independent, and no
//     draw gives its seed away. Those that a secret came from are left out. If they cannot be told, as for
//     a hash of random bytes, all are.
//   - Of a pair of keys, the public key as the page exported it, and what was signed or encrypted with the
//     pair; never the private key. A replay makes a new pair, and gives those results in place of its own.
//   - When each timer of over 4 ms was set, if the proof finds that the card needs its timeline.
//   - A blob URL, if the page never loads it, or also sends or shows it. In a replay that address loads the
//     blob of the run.
//
// # The clock of a replay
//
// It gives the readings as they are asked for, and moves with page time between them. At each step that acts
// it goes to where it stood in the capture. It never goes back, in a document or from one document of a tab
// to the next. So when two readings are asked for in the other order, the one that went into a request keeps
// its value. The clock waits up to 2.5 s of page time for such a reading. For one that was signed or packed,
// and for the next step, it also waits as long as it has jumped ahead since the last step. A place whose sent
// reading has been passed gets the present time, and not its next reading, which belongs to a later request.
//
// With changed code, a place that has moved gets the draws of the one with the same function names, or else of
// the next that is free. It gets a reading only if that lies within 0.5 s of its own clock, and a timer always
// takes its full delay.
package readings
