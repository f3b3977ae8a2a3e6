//go:build !linux

package appserver

import "github.com/reprobox/reprobox/appliance/serverlink"

// canInspect is false where only the preloads tell what the server does.
const canInspect = false

func (p *process) members() []int                 { return nil }
func findListener([]int, int, string) *listener   { return nil }
func openOutside([]int, int) []serverlink.Outside { return nil }
