// Package share makes links to cards, ends them, and decides what a link's
// holder may see and do. It is not for use outside reprobox.
package share

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/access"
	"github.com/reprobox/reprobox/appliance/audit"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/links"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/internal/weburl"
)

const (
	defaultLife  = "7d"
	longestLife  = 30 * 24 * time.Hour
	longestLabel = 100
)

// ErrDead is the one answer for a link that has expired, was revoked or never was.
var ErrDead = &fault.Error{Class: fault.NotFound, Code: model.CodeLinkDead,
	Message: "this link has expired, was revoked or is mistyped; ask its sender for a new one"}

// Links are the links of one appliance. Its methods are safe for concurrent use.
type Links struct {
	appliance *appliance.Appliance
	records   cardstore.Collection[links.Record]
	uses      cardstore.Collection[time.Time]
	// noted holds when each link's use was last written.
	noted   sync.Map
	guesses *access.Budgets
	// genuine holds the hashes that have been seen to belong to a link. To ask for one is no guess.
	genuine sync.Map
	stages  stages
}

// New returns the links of a.
func New(a *appliance.Appliance) *Links {
	return &Links{appliance: a, records: a.Links.Collection, uses: a.Links.Uses, guesses: access.NewGuesses()}
}

// Create makes a link to a card, at the address under which holders reach the appliance.
func (l *Links) Create(ctx context.Context, address, cardID string, req model.ShareRequest) (model.Share, error) {
	life, err := model.ParseDuration(cmp.Or(req.ExpiresIn, defaultLife))
	if err != nil {
		return model.Share{}, invalid("expires_in: %v", err)
	}
	if life == 0 || life > longestLife {
		return model.Share{}, invalid("a link cannot last %s; give more than nothing and 30d at most", req.ExpiresIn)
	}
	label := strings.TrimSpace(req.Label)
	if utf8.RuneCountInString(label) > longestLabel {
		return model.Share{}, invalid("the label is too long; give %d characters at most", longestLabel)
	}
	card, err := l.appliance.Cards.Summary(ctx, cardID)
	if err != nil {
		return model.Share{}, err
	}
	token := strings.ToLower(rand.Text()) // 130 random bits or more
	hash, id := model.HashLinkToken(token)
	now := time.Now().UTC()
	link := model.Share{ID: id, Card: card.ID, Name: card.Name, CreatedAt: now, ExpiresAt: now.Add(life), Label: label, CreatedBy: audit.CallerOf(ctx).Name}
	if req.Run != "" {
		run, err := l.appliance.Runs.Get(ctx, req.Run, 0)
		if err != nil {
			return model.Share{}, err
		}
		if run.Card != card.ID {
			return model.Share{}, invalid("the run %s is not one of the card %.12s; share it with the revision that it ran", run.ID, card.ID)
		}
		link.Run = run.ID
	}
	if err := l.records.Create(ctx, link.ID, links.Record{Share: link, TokenHash: hash}); err != nil {
		return model.Share{}, err
	}
	l.genuine.Store(hash, true)
	l.appliance.Audit.Record(ctx, "link.create", "link", link.ID, "card", link.Card, "expires_at", link.ExpiresAt.Format(time.RFC3339))
	link.URL, link.LocalOnly = address+"/s/"+token, weburl.IsLoopback(weburl.Host(address))
	return link, nil
}

// List returns the links to every revision of a card, or all links when cardID
// is empty. It deletes those that have expired.
func (l *Links) List(ctx context.Context, cardID string) (model.ShareList, error) {
	list := model.ShareList{Shares: []model.Share{}}
	// A use that is read first belongs to a link that is listed, unless the link is gone.
	uses, err := l.uses.List(ctx, "")
	if err != nil {
		return list, err
	}
	records, err := l.records.List(ctx, "")
	if err != nil {
		return list, err
	}
	for _, record := range records {
		if link := record.Value.Share; expired(link) {
			_ = l.records.Delete(ctx, link.ID) // It is dead either way.
		} else {
			list.Shares = append(list.Shares, link)
		}
	}
	l.addUses(ctx, uses, list.Shares)
	if cardID != "" {
		var revisions model.CardList
		revisions, err = l.appliance.Cards.History(ctx, cardID)
		list.Shares = slices.DeleteFunc(list.Shares, func(link model.Share) bool {
			return !slices.ContainsFunc(revisions.Cards, func(c model.CardSummary) bool { return c.ID == link.Card })
		})
	}
	slices.SortFunc(list.Shares, func(x, y model.Share) int { return y.CreatedAt.Compare(x.CreatedAt) })
	return list, err
}

// Revoke ends a link, and closes the stages that were opened through it.
func (l *Links) Revoke(ctx context.Context, id string) error {
	_, err := l.records.Get(ctx, id)
	if errors.Is(err, cardstore.ErrNotFound) {
		return &fault.Error{Class: fault.NotFound, Code: model.CodeLinkNotFound,
			Message: "no link has that id; it may have expired or been revoked, so list the links"}
	}
	if err == nil {
		err = l.records.Delete(ctx, id)
	}
	if err == nil {
		l.appliance.Audit.Record(ctx, "link.revoke", "link", id)
		l.closeStagesOf(ctx, id)
	}
	return err
}

// Open checks a token against the store, on every request. client is the
// caller's network address, by which wrong tokens are counted. They never hold up a right one.
func (l *Links) Open(ctx context.Context, token, client string) (*Holder, error) {
	hash, id := model.HashLinkToken(token)
	record, err := l.records.Get(ctx, id)
	if err != nil && !errors.Is(err, cardstore.ErrNotFound) {
		return nil, err
	}
	if err != nil || subtle.ConstantTimeCompare([]byte(record.TokenHash), []byte(hash)) != 1 {
		if _, genuine := l.genuine.Load(hash); !genuine && !l.guesses.Take(access.Network(client)) {
			return nil, access.ErrTooManyTries
		}
		return nil, ErrDead
	}
	l.genuine.Store(hash, true)
	if expired(record.Share) {
		return nil, ErrDead
	}
	l.noteUse(ctx, id)
	return &Holder{Share: record.Share, links: l}, nil
}

func expired(link model.Share) bool { return !time.Now().Before(link.ExpiresAt) }

func invalid(format string, args ...any) error {
	return &fault.Error{Class: fault.Invalid, Code: model.CodeBadRequest, Message: fmt.Sprintf(format, args...)}
}
