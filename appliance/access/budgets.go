package access

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/model"
)

// mostBudgets bounds a table. Keys beyond it share one budget.
const mostBudgets = 10_000

// Budgets gives each key a budget of requests, which fills again at a rate.
type Budgets struct {
	rate  rate.Limit
	burst int

	mu    sync.Mutex
	byKey map[string]*rate.Limiter
}

// NewBudgets returns budgets that hold burst requests, and gain perSecond.
func NewBudgets(perSecond float64, burst int) *Budgets {
	return &Budgets{rate: rate.Limit(perSecond), burst: burst, byKey: map[string]*rate.Limiter{}}
}

// Take spends one request of a key's budget, and reports whether there was one.
func (b *Budgets) Take(key string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byKey[key] == nil && len(b.byKey) >= mostBudgets {
		maps.DeleteFunc(b.byKey, func(_ string, budget *rate.Limiter) bool { return budget.Tokens() >= float64(b.burst) })
		if len(b.byKey) >= mostBudgets {
			key = ""
		}
	}
	if b.byKey[key] == nil {
		b.byKey[key] = rate.NewLimiter(b.rate, b.burst)
	}
	return b.byKey[key].Allow()
}

// Spent reports whether a key has no request left.
func (b *Budgets) Spent(key string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byKey[key] == nil && len(b.byKey) >= mostBudgets {
		key = ""
	}
	return b.byKey[key] != nil && b.byKey[key].Tokens() < 1
}

// Network is the key of a client's address. An IPv6 network has one, since its owner has every address in it.
func Network(address string) string {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Unmap().Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return address
}

// FreeGuesses is how many wrong secrets a network may send before it is slowed down.
const FreeGuesses = 30

// NewGuesses returns budgets of wrong secrets.
func NewGuesses() *Budgets { return NewBudgets(float64(rate.Every(5*time.Second)), FreeGuesses) }

// ErrTooManyTries is a client whose guesses are spent.
var ErrTooManyTries = fault.New(fault.Busy, model.CodeTooManyTries, "too many wrong tokens came from this address; wait a minute and try again")
