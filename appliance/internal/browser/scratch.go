package browser

import (
	"context"
	"errors"
)

// InScratchFrame lends work an empty iframe of the blank tab, and removes it afterwards. It comes before Start.
func (c *Context) InScratchFrame(ctx context.Context, work func(*Realm) error) error {
	const (
		add    = "void document.body.appendChild(document.createElement('iframe')).contentWindow.Array"
		remove = "document.body.replaceChildren()"
	)
	blank := c.Tabs()[0].session
	if err := evaluate(blank, 0, add, true).Result(ctx, nil); err != nil {
		return err
	}
	realms := c.Realms()
	return errors.Join(work(realms[len(realms)-1]), evaluate(blank, 0, remove, true).Result(ctx, nil))
}
