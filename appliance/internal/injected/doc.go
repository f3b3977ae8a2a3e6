// Package injected holds the script that runs first in every document and worker.
// In a capture it reports what the page read and drew. In a replay it hands those
// out again, owns the clock and counts the work that a tick must wait for.
//
// # A tick
//
// The timers that are due run first, each at exactly its time. Idle callbacks and AbortSignal.timeout are
// timers too. Then one frame runs, with its callbacks and layout, and with CSS and Web Animations, SMIL, GIFs
// and smooth scrolling at the tick's time. Then up to 100 answers, stream parts and socket messages reach
// the page. The barrier follows each of these; package schedule keeps it.
// An answer takes at least one tick. But a tab's document, a worker's script, a preflight and a synchronous
// request are answered at once, because the page can do nothing else meanwhile, and so are audio and video files.
//
// # What takes no page time
//
//   - WebCrypto, blobs, FileReader, bitmaps, WebAssembly, Cache Storage, locks and workers' messages.
//     They reach the page in the order they were asked for.
//   - IndexedDB, a service worker's installation and a move through history.
//   - A busy worker. One in Atomics.wait is idle until it is woken, but a wait with a time-out under 10 s
//     is a sleep, and is waited for.
//
// # What is rounded
//
//   - Code that spins on the clock sees it move by 1 ms every 1,000 readings.
//   - Each task that writes to Web Storage takes 10 ms of the tick. Two delay the next frame, and after
//     four the timers wait for it.
//   - A video's picture and its timeupdate events move on every 250 ms.
//   - A stream reader gets each recorded part of a body in one piece. Parts of 1,200 bytes or more that came
//     under 8 ms apart are recorded as one, because the network cuts a body in the same way.
//
// # Order
//
// Answers and chunks that came a few milliseconds apart keep their order. If a timer is near they keep their
// distance too, so that it runs on the same side of each. A socket message or server-sent event that followed
// a step that acts waits for that step. If the step cannot find its element, the message is released in the
// last second of the step's time-out, because changed code may be waiting for it. An answer that came after
// a later step waits for that step, but at most 1 s beyond its own delay. With the same code, what holds up
// a later answer by over 100 ms is brought forward. With a card of format 1, close answers share a tick, and
// a message waits only as long as an answer does.
package injected
