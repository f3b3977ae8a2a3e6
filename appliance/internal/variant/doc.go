// Package variant derives changed answers from a card's own: other data,
// failures and other orders. It needs no browser and no store.
//
// Only fetch and XHR answers are varied. A list gets 0, 1 or 100 items, and a text 300 characters or
// Arabic, within a schema's maxItems and maxLength. A field of a list's items changes in its first 50 items
// at once. The budget goes to each kind of change on every endpoint first, and then to deeper fields.
//
// For orders, each answer is held until those in flight with it have come, and groups of three to eight are
// also reversed. Reads of one endpoint that ended within 3 s are raced too: a local backend answers a search
// for "f" before "fern" is typed, and a real network may not.
package variant
