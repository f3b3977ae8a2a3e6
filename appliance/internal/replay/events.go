package replay

import (
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/appliance/internal/schedule"
)

// Handle takes the browser's events.
func (p *Player) Handle(event browser.Event) {
	switch e := event.(type) {
	case browser.Logged:
	case browser.Told:
		p.told(e.Realm, injected.ParseNotice(e.Payload))
	case browser.RealmsChanged:
		p.realmsChanged(e.NewDocument)
	default:
		p.apply(translate(event))
	}
}

func (p *Player) told(r *browser.Realm, notice injected.Notice) {
	switch {
	case notice.Minted != nil:
		p.Ledger.Add(*notice.Minted)
	case notice.Report != nil && notice.Report.Parked:
		go p.awaitParking(r, *notice.Report)
	case notice.Report != nil:
		p.apply(schedule.Reported{Realm: r, Report: *notice.Report})
	case notice.Blocking != "":
		p.apply(schedule.Blocking{URL: notice.Blocking})
	case notice.Bodiless != "":
		p.apply(schedule.Bodiless{URL: notice.Bodiless})
	case notice.Stored:
		p.apply(schedule.Stored{})
	}
}

func translate(event browser.Event) schedule.Event {
	switch e := event.(type) {
	case browser.TimeStopped:
		return schedule.TasksRan{}
	case browser.LoadStarted:
		return schedule.LoadBegan{
			ID: e.ID, Target: targetOf(e.Target), Method: e.Method, URL: e.URL, Header: e.Header, Body: e.Body, Kind: e.Kind,
			TopLevel: e.TopLevel, Own: strings.HasSuffix(e.URL, intercept.BlankPath), Frame: e.FrameID, Loader: e.Loader,
		}
	case browser.HeadPassed:
		return schedule.HeadPassed{ID: e.ID}
	case browser.LoadAnswered:
		return schedule.LoadAnswered{ID: e.ID}
	case browser.LoadAdvanced:
		return schedule.LoadAdvanced{ID: e.ID, Bytes: e.Bytes}
	case browser.LoadEnded:
		return schedule.LoadEnded{ID: e.ID}
	case browser.SocketMessage:
		return schedule.SocketUsed{ID: e.ID, Sent: e.Sent}
	case browser.NavigationBegan:
		return schedule.NavigationBegan{Frame: e.FrameID, URL: e.URL}
	case browser.TabOpened:
		return schedule.NavigationBegan{Frame: e.Tab.FrameID(), URL: e.URL}
	case browser.NavigationOver:
		return schedule.NavigationOver{Frame: e.FrameID}
	case browser.Navigated:
		navigated := schedule.Navigated{Frame: e.FrameID, Loader: e.Loader}
		if e.TopLevel {
			navigated.Tab = e.Tab.Target
		}
		return navigated
	case browser.FrameGone:
		return schedule.FrameGone{Frame: e.FrameID}
	case browser.TargetGone:
		return schedule.TargetGone{Target: e.Target}
	}
	return schedule.Stirred{}
}

func targetOf(t *browser.Target) schedule.Target {
	return schedule.Target{Handle: t, Worker: t.IsWorker(), ServiceWorker: t.IsServiceWorker()}
}
