package appliance

import (
	"strconv"

	"github.com/reprobox/reprobox/appliance/model"
)

// Page selects one page of a list.
type Page struct {
	Limit  int
	Cursor string
}

func (p Page) window() (offset, limit int, err error) {
	const standard, most = 50, 1000
	if p.Cursor != "" {
		if offset, err = strconv.Atoi(p.Cursor); err != nil || offset < 0 {
			return 0, 0, invalid(model.CodeBadRequest, "the cursor %q is not the next of an earlier page", p.Cursor)
		}
	}
	switch {
	case p.Limit < 0:
		return 0, 0, invalid(model.CodeBadRequest, "the limit %d is negative; give 1 to %d", p.Limit, most)
	case p.Limit == 0:
		return offset, standard, nil
	}
	return offset, min(p.Limit, most), nil
}

func nextCursor(offset, limit, total int) string {
	if offset >= total-limit {
		return ""
	}
	return strconv.Itoa(offset + limit)
}

// mapped and orEmpty never return nil, which JSON would give as null.
func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
