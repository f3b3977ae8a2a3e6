package share

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/model"
)

const (
	freeGuesses  = 30
	guessEvery   = 5 * time.Second
	mostGuessers = 10_000
)

var errTooManyTries = &fault.Error{Class: fault.Busy, Code: model.CodeTooManyTries,
	Message: "too many wrong tokens came from this address; wait a minute and try again"}

// Guesses slows down whoever keeps sending wrong tokens. Its zero value is ready.
type Guesses struct {
	mu      sync.Mutex
	budgets map[string]*rate.Limiter
}

// Check refuses a client that has no guess left. Ask before looking at its token.
func (g *Guesses) Check(client string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if budget := g.budgets[g.key(client)]; budget != nil && budget.Tokens() < 1 {
		return errTooManyTries
	}
	return nil
}

// Count notes a wrong token.
func (g *Guesses) Count(client string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.budgets == nil {
		g.budgets = map[string]*rate.Limiter{}
	}
	if len(g.budgets) >= mostGuessers {
		maps.DeleteFunc(g.budgets, func(_ string, budget *rate.Limiter) bool { return budget.Tokens() >= freeGuesses })
	}
	key := g.key(client)
	if g.budgets[key] == nil {
		g.budgets[key] = rate.NewLimiter(rate.Every(guessEvery), freeGuesses)
	}
	g.budgets[key].Reserve() // Guesses that passed Check together leave a debt.
}

// key gives an IPv6 network one budget, and so it does all newcomers once the table is full.
func (g *Guesses) key(client string) string {
	if ip, err := netip.ParseAddr(client); err == nil && ip.Unmap().Is6() {
		client = netip.PrefixFrom(ip, 64).Masked().String()
	}
	if g.budgets[client] == nil && len(g.budgets) >= mostGuessers {
		return ""
	}
	return client
}
