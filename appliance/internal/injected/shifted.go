package injected

import "time"

// Shifted makes the clock of a capture's scripts run at real speed from another time.
func (s *Scripts) Shifted(by time.Duration) *Scripts {
	s.config.ShiftMS = by.Milliseconds()
	return s
}
