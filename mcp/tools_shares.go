package mcp

import (
	"cmp"
	"slices"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

type shareCardInput struct {
	cardArgument
	ExpiresIn string `json:"expires_in,omitempty" jsonschema:"Like 90m or 1d; default 7d, at most 30d"`
	Run       string `json:"run,omitempty" jsonschema:"A run for the link's page to show"`
	Label     string `json:"label,omitempty" jsonschema:"Who the link is for"`
	consent
}

type shareLine struct {
	ID      string `json:"id"`
	URL     string `json:"url,omitempty"`
	Card    string `json:"card"`
	Name    string `json:"name"`
	Expires string `json:"expires_at"`
	Label   string `json:"label,omitempty"`
	By      string `json:"created_by,omitempty"`
	Used    string `json:"last_used_at,omitempty"`
	Note    string `json:"note,omitempty"`
}

func shareLineOf(s client.Share) shareLine {
	line := shareLine{ID: s.ID, URL: s.URL, Card: s.Card, Name: brief.Clip(s.Name, 100), Expires: brief.Time(s.ExpiresAt), Label: s.Label, By: s.CreatedBy}
	if !s.LastUsedAt.IsZero() {
		line.Used = brief.Time(s.LastUsedAt)
	}
	if s.LocalOnly {
		line.Note = "it opens on this machine only; for others, the server needs a REPROBOX_PUBLIC_URL that they can reach"
	}
	return line
}

var shareCard = define(tool{
	name: "share_card", effect: opensOutside, pageText: true, operations: []string{"createShare"},
	description: "Make a link that lets anyone who holds it open and download a card. Needs `reprobox serve`.",
}, func(c *call, in shareCardInput) (shareLine, error) {
	card, err := c.knownCard(in.Card)
	if err == nil {
		err = c.confirm(in.consent, "share the card %.80q (%.12s) by a link that lasts %.20s", card.Name, card.ID, cmp.Or(in.ExpiresIn, "7d"))
	}
	if err != nil {
		return shareLine{}, err
	}
	share, err := c.api.CreateShare(c.ctx, card.ID, client.ShareRequest{ExpiresIn: in.ExpiresIn, Run: in.Run, Label: in.Label})
	return shareLineOf(share), err
})

type listSharesInput struct {
	cardArgument
	paging
}

var listShares = define(tool{
	name: "list_shares", effect: reads, pageText: true, operations: []string{"listShares"},
	description: "List the working links to a card's revisions, without their URLs.",
}, func(c *call, in listSharesInput) (brief.Page[shareLine], error) {
	shares, err := c.sharesOf(in.Card)
	return brief.PageOf(brief.Each(shares, shareLineOf), in.Offset), err
})

func (c *call) sharesOf(ref string) ([]client.Share, error) {
	card, err := c.knownCard(ref)
	if err != nil {
		return nil, err
	}
	return c.api.ListShares(c.ctx, card.ID)
}

type revokeShareInput struct {
	cardArgument
	Share string `json:"share" jsonschema:"An id from share_card or list_shares"`
}

var revokeShare = define(tool{
	name: "revoke_share", effect: destroys, operations: []string{"revokeShare"},
	description: "End a link to a card, and close the stages opened through it.",
}, func(c *call, in revokeShareInput) (removed, error) {
	shares, err := c.sharesOf(in.Card)
	if err != nil {
		return removed{}, err
	}
	if !slices.ContainsFunc(shares, func(s client.Share) bool { return s.ID == in.Share }) {
		return removed{}, fault.New(fault.NotFound, "the card has no working link with that id; list_shares shows those that it has")
	}
	return removed{in.Share}, c.api.RevokeShare(c.ctx, in.Share)
})
