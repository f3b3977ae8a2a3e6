package match

import (
	"strconv"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

// socket records messages such as "120 > ping" (from the client, at 120 ms) and "130 < pong".
func (c *capture) socket(script ...string) *card.Exchange {
	x := c.add("GET wss://shop.test/ws")
	x.Kind, x.Ending, x.Response.Status = card.KindWebSocket, card.EndOpen, 101
	for _, line := range script {
		parts := strings.SplitN(line, " ", 3)
		ms, _ := strconv.ParseFloat(parts[0], 64)
		x.Messages = append(x.Messages, card.Message{At: card.Moment{MS: ms}, FromClient: parts[1] == ">", Text: parts[2]})
	}
	return x
}

func (r *run) connect(exchange int) *Conversation {
	r.t.Helper()
	req := request("GET wss://shop.test/ws")
	req.Kind = card.KindWebSocket
	c, err := r.Converse(r.expect(r.send(req), exchange))
	if err != nil {
		r.t.Fatalf("%v", err)
	}
	return c
}

func spoken(replies []Reply) string {
	var lines []string
	for _, r := range replies {
		text := string(r.Data())
		if r.Close != 0 {
			text = "close " + strconv.Itoa(r.Close)
		}
		lines = append(lines, decimal(r.DelayMS)+" "+text)
	}
	return strings.Join(lines, ", ")
}

func heard(c *Conversation, text string) string {
	replies, miss := c.Heard([]byte(text))
	if miss != nil {
		return "miss: " + miss.Reason
	}
	return spoken(replies)
}

func TestAServerMessageWaitsForTheClientMessageBeforeIt(t *testing.T) {
	c := newCapture(t)
	c.socket("10 < hello", `50 > {"a":1,"b":2}`, "60 < yes", "900 < news")
	talk := c.replay().connect(0)
	equal(t, spoken(talk.Opened()), "5 hello")
	equal(t, heard(talk, `{"a":2,"b":2}`), "miss: message a: 2, recorded 1")
	equal(t, heard(talk, `{"b":2,"a":1}`), "10 yes, 850 news")
	equal(t, heard(talk, `{"b":2,"a":1}`), "10 yes")
}

func TestSocketMessagesEchoMintedIDs(t *testing.T) {
	c := newCapture(t)
	old := pageOf(&c.minted, 1).uuid()
	c.socket(`10 > 42["ask",{"id":"`+old+`"}]`, `20 < 42["re","`+old+`"]`)
	r := c.replay()
	talk, id := r.connect(0), pageOf(&r.minted, 2).uuid()
	equal(t, heard(talk, `42["ask", {"id": "`+id+`"}]`), `10 42["re","`+id+`"]`)
}

func TestASocketThatIsOpenedOnceMoreMayAskWithANewID(t *testing.T) {
	c := newCapture(t)
	old := pageOf(&c.minted, 1).uuid()
	c.socket(`10 > {"ask":"`+old+`"}`, `20 < {"re":"`+old+`"}`)
	r := c.replay()
	same, id := pageOf(&r.minted, 1).uuid(), pageOf(&r.minted, 2).uuid()
	first, _ := r.connect(0).Heard([]byte(`{"ask":"` + same + `"}`))
	equal(t, heard(r.connect(0), `{"ask":"`+id+`"}`), `10 {"re":"`+id+`"}`)
	equal(t, spoken(first), `10 {"re":"`+old+`"}`)
}

func TestAnAnswerWaitsForItsOwnCall(t *testing.T) {
	c := newCapture(t)
	c.socket(`10 > {"id":1}`, `11 > {"id":2}`, `20 < {"id":1,"v":"a"}`, `21 < {"id":2,"v":"b"}`)
	equal(t, heard(c.replay().connect(0), `{"id":1}`), `10 {"id":1,"v":"a"}`)
}

func TestHeartbeatsMayComeMoreOrLessOften(t *testing.T) {
	c := newCapture(t)
	c.socket(`1000 > {"type":"ping"}`, `1005 < {"type":"pong"}`, `2000 > {"type":"ping"}`, `2005 < {"type":"pong"}`, "2505 < news")
	talk := c.replay().connect(0)
	equal(t, spoken(talk.Opened()), "2500 news")
	for range 4 {
		equal(t, heard(talk, `{"type":"ping"}`), `5 {"type":"pong"}`)
	}
	equal(t, heard(talk, "keepalive"), "")
}

func TestTheServersHeartbeatsDoNotWaitForTheirAnswers(t *testing.T) {
	c := newCapture(t)
	c.socket("105 < 2", "106 > 3", "205 < 2", "206 > 3", "305 < news")
	equal(t, spoken(c.replay().connect(0).Opened()), "100 2, 200 2, 300 news")
}

func TestASinglePingMayBeAQuestion(t *testing.T) {
	c := newCapture(t)
	c.socket("500 > ping", "510 < alive")
	talk := c.replay().connect(0)
	equal(t, spoken(talk.Opened()), "")
	equal(t, heard(talk, "ping"), "10 alive")
}

func TestAReconnectGetsTheNextRecording(t *testing.T) {
	c := newCapture(t)
	lost := c.socket("10 < first")
	lost.Ending, lost.End.MS = card.EndFailed, 55
	c.socket("110 < second")
	r := c.replay()
	equal(t, spoken(r.connect(0).Opened()), "5 first, 50 close 1006")
	equal(t, spoken(r.connect(1).Opened()), "5 second")
}

func TestTheServerDoesNotCloseWhatTheClientClosed(t *testing.T) {
	c := newCapture(t)
	c.socket().Messages = []card.Message{{FromClient: true, Close: 1000}, {Close: 1000}}
	equal(t, spoken(c.replay().connect(0).Opened()), "")
}
