// Package steps plays a journey's steps on a set of tabs. It is written once, for captures and replays alike.
//
// # Acting
//
// A step that uses the pointer or edits a field waits until its element has an area, is not hidden,
// and can be reached at its middle or at one of eight other points. All but hover, drag and wheel
// also need it enabled: neither disabled nor aria-disabled. Steps that send keys need only the focus.
// A step that can never work, such as one with an invalid selector, stops at once.
//
// # Checks
//
// A check passes on what a user is left with. Its step ends when the condition holds, and the check
// is then watched until the page is at rest or the next step acts. It fails after all if an answer
// undoes it. Polls, sockets and streams are not waited for. An answer is given up on 5 s after its
// request, or after the check's own timeout if that is longer, and after 2 s before a step that acts.
// A state may end if later steps say so, by checking the same thing again or by waiting for something
// else while a spinner goes. In a run on an app, a message or a later answer that puts another value in
// the element within 1.5 s fails the check too.
//
// Checks go by sight. Opacity under 0.05, clipping and a place that no scrolling reaches hide an
// element; what covers it does not count. Words shrunk for screen readers pass a text check, and are
// not visible.
package steps
