package brief

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reprobox/reprobox/api/client"
)

// replyBytes bounds one page of a reply's list.
const replyBytes = 3000

// Reply is one page of the reply to a question.
type Reply struct {
	client.Reply
	// Total and Next are set when its list has more pages.
	Total int `json:"total,omitempty"`
	Next  int `json:"next_offset,omitempty"`
}

// ReplyOf pages the one list that a reply has: hits, lines, answers or styles.
func ReplyOf(whole client.Reply, offset int) Reply {
	r := Reply{Reply: whole}
	r.Frames = nil
	switch {
	case r.Hits != nil:
		r.Hits = pageOfReply(&r, r.Hits, offset)
	case r.Lines != nil:
		r.Lines = pageOfReply(&r, r.Lines, offset)
	case r.Answers != nil:
		r.Answers = pageOfReply(&r, withoutRepeatedCode(r.Answers), offset)
	case r.Styles != nil:
		type named struct {
			Name string
			client.Style
		}
		styles := Each(slices.Sorted(maps.Keys(whole.Styles)), func(name string) named { return named{name, whole.Styles[name]} })
		// What the element's own rules set comes first.
		slices.SortStableFunc(styles, func(a, b named) int { return cmp.Compare(remoteness(a.Style), remoteness(b.Style)) })
		r.Styles = map[string]client.Style{}
		for _, style := range pageOfReply(&r, styles, offset) {
			r.Styles[style.Name] = style.Style
		}
	}
	return r
}

func remoteness(style client.Style) int {
	return slices.Index([]bool{style.Rule != "" && !style.Inherited, style.Inherited, true}, true)
}

func pageOfReply[T any](r *Reply, items []T, offset int) []T {
	page := pageWithin(items, offset, replyBytes)
	if len(page.Items) < len(items) {
		r.Total, r.Next = page.Total, page.Next
	}
	return page.Items
}

// withoutRepeatedCode gives a line's text once for all the fields that it reads in a row.
func withoutRepeatedCode(fields []client.FeedingField) []client.FeedingField {
	short := slices.Clone(fields)
	for i := range short {
		if short[i].URL = Clip(short[i].URL, 300); i > 0 && fields[i].ReadAt == fields[i-1].ReadAt {
			short[i].ReadCode = ""
		}
	}
	return short
}

// Lead is an answer that holds what a failed check found.
type Lead struct {
	Request  string `json:"request"`
	Exchange int    `json:"exchange"`
	Fields   string `json:"fields,omitempty"`
}

func leadsOf(run client.Run, step, count, text int) []Lead {
	leads := Keep(run.Leads, func(l client.Lead) bool { return l.Step == step })
	return Each(leads[:min(len(leads), count)], func(l client.Lead) Lead {
		return Lead{Clip(l.Method+" "+l.URL, text), l.Exchange, Clip(l.Fields, text)}
	})
}

// clipLocals keeps so many bytes of each value.
func clipLocals(locals map[string]string, text int) map[string]string {
	clipped := map[string]string{}
	for name, value := range locals {
		clipped[Clip(name, text)] = Clip(value, text)
	}
	return clipped
}
