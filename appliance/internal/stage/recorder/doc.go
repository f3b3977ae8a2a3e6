// Package recorder turns a person's input into the steps of a capture.
//
// Typing at the end of a field, or over all of it, becomes type. Any other edit becomes one fill with
// the final text, which replays without key events and loses a rich-text editor's formatting. Keys that
// only move the caret give no step. A click on what shows only under the pointer gets a hover before it,
// inferred from what appeared nearby. The wheel becomes a scroll to where it ended, or a wheel over a
// canvas or a map. Drawing and panning become straight drags, and waiting becomes pause_ms. A file for an
// input that is not in the document becomes a manual step.
package recorder
