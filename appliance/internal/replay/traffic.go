package replay

import (
	"github.com/reprobox/reprobox/appliance/internal/schedule"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Traffic fills in a run's requests, misses, code, overlays and decisions.
func (p *Player) Traffic(run *evidence.Run) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.scheduler.Traffic(run, func(request schedule.Handle, size int64) string {
		if digest := request.(*call).digest; digest != nil {
			return digest.ofWhole(size)
		}
		return ""
	})
	p.Source.Report(run)
	run.Decisions = p.scheduler.Decisions()
}
