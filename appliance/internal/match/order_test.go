package match

import (
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

func TestReadsFollowTheWritesBeforeThem(t *testing.T) {
	r := newCapture(t).addAll("GET /item", "PUT /item", "GET /item").replay()
	for range 3 {
		r.gets(0, "GET /item")
	}
	r.gets(1, "PUT /item")
	r.gets(2, "GET /item")
	equal(t, r.gets(2, "GET /item").Picks[0].Again, true)
}

func TestAWriteToAnotherPathAlsoDividesReads(t *testing.T) {
	r := newCapture(t).addAll("GET /me", "GET /me", "POST /login", "GET /me").replay()
	r.gets(0, "GET /me")
	r.gets(2, "POST /login")
	r.gets(3, "GET /me")
}

func TestAWriteThatWasNotSentIsNeverSeen(t *testing.T) {
	r := newCapture(t).addAll("GET /api/cart", "POST /api/cart/items", "POST /api/search", "GET /api/cart").replay()
	r.gets(0, "GET /api/cart")
	r.gets(2, "POST /api/search")
	r.gets(0, "GET /api/cart")
}

func TestOnlyMutationsAreGraphQLWrites(t *testing.T) {
	const save = `POST /graphql {"query":"mutation Save { save }"}`
	a := "POST /graphql " + op("A")
	r := newCapture(t).addAll(a, "POST /graphql "+op("B"), a, save, a).replay()
	r.gets(0, a)
	r.gets(2, a)
	r.gets(2, a)
	r.gets(3, save)
	r.gets(4, a)
}

func TestPollingAdvancesAndStaysAtTheEnd(t *testing.T) {
	r := newCapture(t).addAll("GET /job", "GET /job", "GET /job").replay()
	for _, want := range []int{0, 1, 2, 2} {
		r.gets(want, "GET /job")
	}
}

func TestADoubledReadGetsTheSameAnswer(t *testing.T) {
	r := newCapture(t).addAll("GET /job", "GET /job").replay()
	r.expect(r.begin(request("GET /job")), 0)
	r.gets(0, "GET /job")
	r.gets(1, "GET /job")
}

func TestReadsThatOverlappedEachKeepTheirAnswer(t *testing.T) {
	c := newCapture(t).addAll("GET /ticket")
	c.add("GET /ticket").Start.MS = 1
	r := c.replay()
	r.expect(r.begin(request("GET /ticket")), 0)
	r.gets(1, "GET /ticket")
}

func TestADoubleInTheCaptureIsNotLeftForTheNextAction(t *testing.T) {
	c := newCapture(t).addAll("GET /news")
	c.add("GET /news").Start.MS = 1
	c.click()
	c.add("GET /news")
	r := c.replay()
	r.gets(0, "GET /news")
	r.at.Step = 1
	r.gets(2, "GET /news")
}

func TestAnExtraReadDoesNotTakeTheAnswerOfALaterAction(t *testing.T) {
	c := newCapture(t).addAll("GET /news")
	c.click()
	c.add("GET /news")
	r := c.replay()
	for _, ms := range []float64{0, 16, 2000} {
		r.at.MS = ms
		r.gets(0, "GET /news")
	}
	r.at.Step = 1
	r.gets(1, "GET /news")
}

func TestAPollOnScheduleAdvancesWhateverTheStep(t *testing.T) {
	c := newCapture(t).addAll("GET /job")
	c.click()
	r := c.addAll("GET /job").replay()
	r.gets(0, "GET /job")
	r.gets(1, "GET /job")
}

func TestAFailedTryIsFollowedByItsRetry(t *testing.T) {
	c := newCapture(t)
	x := c.add("GET /flaky")
	x.Ending, x.Response = card.EndFailed, nil
	r := c.addAll("GET /flaky").replay()
	r.gets(0, "GET /flaky")
	r.at.MS = 0
	r.gets(1, "GET /flaky")
}

func TestAReadAbandonedForAnEqualOneIsPassedOver(t *testing.T) {
	c := newCapture(t)
	x := c.add("GET /user")
	x.Ending, x.Response = card.EndOpen, nil
	c.add("GET /user").Start.MS = 2
	c.replay().gets(1, "GET /user")
}

func TestAReadThatTimedOutHangsAgain(t *testing.T) {
	c := newCapture(t)
	x := c.add("GET /slow")
	x.Ending, x.Response = card.EndOpen, nil
	r := c.addAll("GET /slow").replay()
	r.expect(r.begin(request("GET /slow")), 0)
	r.at.MS = 100
	r.gets(1, "GET /slow")
}

func TestAReportThatIsNoLongerSentHoldsNothingBack(t *testing.T) {
	c := newCapture(t).addAll("GET /job", "POST /api/analytics", "GET /job", "POST https://o1.ingest.sentry.io/1", "GET /job")
	c.add("POST /b").Kind = card.KindBeacon
	r := c.addAll("GET /job").replay()
	for _, want := range []int{0, 2, 4, 6} {
		r.gets(want, "GET /job")
	}
}

func TestAReportSentEarlySkipsNothing(t *testing.T) {
	r := newCapture(t).addAll("GET /job", "GET /job", "POST /track", "GET /job").replay()
	r.gets(2, "POST /track")
	r.gets(0, "GET /job")
}

func TestAPathThatIsReadIsNoReport(t *testing.T) {
	r := newCapture(t).addAll("GET /api/events", "POST /api/events", "GET /api/events").replay()
	r.gets(0, "GET /api/events")
	r.gets(0, "GET /api/events")
}

func TestAWriteSentMoreOftenThanRecordedGetsItsLastAnswer(t *testing.T) {
	r := newCapture(t).addAll("POST /count", "GET /count", "POST /count", "GET /count").replay()
	for _, want := range []int{0, 2, 2} {
		r.gets(want, "POST /count")
	}
	r.gets(3, "GET /count")
}

func TestAWriteSentOnceWhereTheCaptureDoubledIt(t *testing.T) {
	c := newCapture(t).addAll("GET /list")
	for range 2 {
		c.click()
		c.addAll("POST /list", "POST /list", "GET /list")
	}
	r := c.replay()
	r.gets(0, "GET /list")
	for step, write := range []int{1, 4} {
		r.at.Step = step + 1
		r.gets(write, "POST /list")
		r.gets(write+2, "GET /list")
	}
}

func TestStateStartsAfterTheLastWrite(t *testing.T) {
	c := newCapture(t).addAll("GET /cart", "GET /me", "GET /me", "POST /cart", "GET /cart", "GET /news")
	c.click()
	r := c.addAll("GET /news").replayFrom(true)
	r.gets(4, "GET /cart")
	r.gets(2, "GET /me")
	r.gets(6, "GET /news")
}

func TestPeekLeavesTheRunWhereItIs(t *testing.T) {
	r := newCapture(t).addAll("GET /job", "GET /job").replay()
	if _, err := r.Peek(request("GET /job")); err != nil {
		t.Fatal(err)
	}
	equal(t, r.gets(0, "GET /job").Picks[0].Again, false)
}
