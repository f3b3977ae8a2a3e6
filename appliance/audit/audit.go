// Package audit knows who asks for something, and records what they did.
package audit

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/appliance/model"
)

// Log is the record of who did what.
type Log struct {
	home string
	log  zerolog.Logger
}

func New(home string, log zerolog.Logger) *Log {
	return &Log{home: home, log: log}
}

// Caller is who sent a request. The appliance's own work has the zero Caller.
type Caller struct {
	// Name and Role are the token's.
	Name      string
	Role      model.Role
	Address   string
	RequestID string
}

type callerKey struct{}

// WithCaller notes who asks for what is done under ctx.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns what [WithCaller] noted.
func CallerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// Record notes who did something, after it has been done. details are names and
// values in turn, and hold no secret. The line goes to the log whatever its
// level, and to audit.log in the data folder, since a command has no log.
func (l *Log) Record(ctx context.Context, action string, details ...string) {
	caller := CallerOf(ctx)
	write := func(log zerolog.Logger) {
		line := log.Log().Str("audit", action).Str("by", caller.Name).Str("from", caller.Address).Str("request_id", caller.RequestID)
		for pair := range slices.Chunk(details, 2) {
			line.Str(pair[0], pair[len(pair)-1])
		}
		line.Msg("audit")
	}
	write(l.log)
	file, err := os.OpenFile(filepath.Join(l.home, "audit.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		write(zerolog.New(file).With().Timestamp().Logger())
		err = errors.Join(file.Sync(), file.Close())
	}
	if err != nil {
		l.log.Warn().Err(err).Msg("an audit line is only in this log")
	}
}
