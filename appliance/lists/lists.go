// Package lists shapes the lists that callers get: in pages, and never null.
package lists

import (
	"strconv"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/model"
)

// Page selects one page of a list.
type Page struct {
	Limit  int
	Cursor string
}

// Window is the part of the list that the page selects.
func (p Page) Window() (offset, limit int, err error) {
	const standard, most = 50, 1000
	if p.Cursor != "" {
		if offset, err = strconv.Atoi(p.Cursor); err != nil || offset < 0 {
			return 0, 0, fault.Invalidf(model.CodeBadRequest, "the cursor %q did not come from this list; copy it from the end of the page before, or leave it out", p.Cursor)
		}
	}
	switch {
	case p.Limit < 0:
		return 0, 0, fault.Invalidf(model.CodeBadRequest, "the limit %d is negative; give 1 to %d", p.Limit, most)
	case p.Limit == 0:
		return offset, standard, nil
	}
	return offset, min(p.Limit, most), nil
}

// NextCursor selects the page after a window, and is empty after the last.
func NextCursor(offset, limit, total int) string {
	if offset >= total-limit {
		return ""
	}
	return strconv.Itoa(offset + limit)
}

// Map converts each item. It never returns nil, which JSON would give as null.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// OrEmpty turns nil into an empty list.
func OrEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
