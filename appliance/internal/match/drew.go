package match

// Drew returns the parts of text that come from the page's random numbers.
func (l *Ledger) Drew(text string) []string { return l.scan(field{value: text}, 0) }
