package match

import (
	"regexp"
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Reply is a message that the server sends.
type Reply struct {
	// At is its place in the capture, and DelayMS the time since what called it up.
	At      card.Moment
	DelayMS float64
	// Again is set when the run has had it before.
	Again  bool
	Binary bool
	Close  int

	recorded []byte
	echo     *Echo
}

// Data is the message, with the values that the run has minted by now.
func (r Reply) Data() []byte {
	// A binary format may hold the lengths of its strings.
	if echoed := r.echo.Bytes(r.recorded, nil); !r.Binary || len(echoed) == len(r.recorded) {
		return echoed
	}
	return r.recorded
}

// Conversation is the server's side of one recorded WebSocket.
type Conversation struct {
	m        *Matcher
	exchange *card.Exchange
	index    int
	// messages are the recorded ones, and a close frame for a connection that was lost.
	messages []card.Message
	data     [][]byte
	table    table
	// replies holds the server's messages by the client message that they wait for.
	replies map[int][]int
	// opening is the handshake's echo, since a socket's URL may carry an id.
	opening *Echo
}

// handshake is what the messages wait for that follow no client message.
const handshake = -1

// lostConnection is the close code of a socket that ended without a close frame.
const lostConnection = 1006

// Converse starts the socket whose handshake gave this result.
func (m *Matcher) Converse(result *Result) (*Conversation, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	index := result.Picks[0].Exchange
	x := &m.card.Exchanges[index]
	c := &Conversation{m: m, exchange: x, index: index, messages: x.Messages, opening: result.Echo}
	if closed := slices.IndexFunc(c.messages, func(m card.Message) bool { return m.Close != 0 }); closed >= 0 {
		// The server's answer to the client's close is the transport's to give.
		if c.messages = c.messages[:closed+1]; c.messages[closed].FromClient {
			c.messages = c.messages[:closed]
		}
	} else if x.Ending == card.EndFailed {
		c.messages = append(slices.Clip(c.messages), card.Message{At: x.End, Close: lostConnection})
	}
	cutter := m.cutterFor(x)
	for i, message := range c.messages {
		data, err := MessageData(m.bodies, message)
		if err != nil {
			return nil, unreadable(x, err)
		}
		c.data = append(c.data, data)
		if message.FromClient {
			cutter.now = m.epoch(message.At)
			c.table.add(m.rules.strip(meaning{fields: messageFields(data, cutter.mintedKey), message: true}, nil), &entry{index: i, message: &x.Messages[i]}, cutter)
		}
	}
	c.assignReplies()
	return c, nil
}

// Opened returns what the server says before it has heard anything.
func (c *Conversation) Opened() []Reply {
	since := c.exchange.Start
	if c.exchange.Response != nil {
		since = c.exchange.Response.At
	}
	return c.say(c.replies[handshake], since, c.opening, false)
}

// Heard returns what the server says after this message. A heartbeat is never a miss.
func (c *Conversation) Heard(data []byte) ([]Reply, *Miss) {
	m := c.m
	m.mu.Lock()
	defer m.mu.Unlock()
	now := m.ledger.lastReading(m.epoch(c.exchange.Start))
	meant := m.rules.strip(meaning{fields: messageFields(data, m.keyTest(now))}, nil)
	fields := meant.fields
	for _, f := range m.fits(fields, now, &c.table) {
		e := c.next(f)
		if e == nil {
			continue
		}
		again, echo := e.last != nil, m.newEcho()
		e.last = &use{}
		m.noteRules(meant.aside, e.aside)
		m.tie(echo, e, e.olds, f.holes, !isHeartbeat(data))
		return c.say(c.replies[e.index], c.messages[e.index].At, echo, again), nil
	}
	if isHeartbeat(data) {
		return nil, nil
	}
	miss := &Miss{Reason: "message " + clip(string(data), 0) + ": the page sent none on this socket in the capture", Nearest: c.index}
	again := func(e *entry) []field { return messageFields(c.data[e.index], nil) }
	if g, reason := m.nearest(fields, c.table.groups, now, again); g != nil {
		miss.Reason = reason
	}
	return nil, miss
}

// next returns the first equal message that is not yet used, or else the last.
func (c *Conversation) next(f fit) *entry {
	for l := f.lineup; len(l.entries) > 0; {
		place := min(l.unused(0, len(l.entries)), len(l.entries)-1)
		if c.m.agrees(f, l.entries[place]) {
			l.cursor = place + 1
			return l.entries[place]
		}
		l = l.where(func(e *entry) bool { return c.m.agrees(f, e) })
	}
	return nil
}

// promptMS is how soon a server message must follow to be an answer, and not news.
const promptMS = 250

// say spells out replies. A message that is sent once more gets its answers again, but not the news after them.
func (c *Conversation) say(indexes []int, since card.Moment, echo *Echo, again bool) []Reply {
	var replies []Reply
	for n, i := range indexes {
		message := c.messages[i]
		delay := max(0, message.At.MS-since.MS)
		if again && (message.Close != 0 || n > 0 && delay > replies[0].DelayMS+promptMS) {
			break
		}
		replies = append(replies, Reply{
			At: message.At, DelayMS: delay, Again: again, Binary: message.Binary != nil, Close: message.Close,
			recorded: c.data[i], echo: echo,
		})
	}
	return replies
}

var (
	heartbeatText = regexp.MustCompile(`(?i)^(?:[23]|2probe|3probe|\s*|\{\}|\{"type":6\}\x1e|"?` + heartbeatWord + `"?(?:[ :|]\d+)?)$` +
		`|(?:"(?:type|event|op|action|method|cmd|kind|msg|t)"\s*:\s*|^\d*\[\s*|^\{\s*)"(?:\w+[:._])?` + heartbeatWord + `"|"phoenix"`)
	callID = regexp.MustCompile(`(?i)^message (?:id|ref|rid|(?:request|req|correlation|invocation|call|msg|message)_?id)$`)
)

const heartbeatWord = `(?:ping|pong|heart_?beat(?:_?ack)?|keep[-_]?alive|ka|hb)`

func isHeartbeat(data []byte) bool { return len(data) < 200 && heartbeatText.Match(data) }

// callOf is the id by which a reply names its request, if the message has one.
func callOf(data []byte) string {
	if len(data) > maxText {
		return ""
	}
	for _, f := range messageFields(data, nil) {
		if callID.MatchString(f.name) {
			return f.name + "=" + f.value
		}
	}
	return ""
}

// assignReplies makes each server message wait for the client message before it.
// The first answer that names a call waits for that call alone, and a heartbeat
// holds back nothing but its own answer.
func (c *Conversation) assignReplies() {
	c.replies = map[int][]int{}
	beats := c.answersToHeartbeats()
	unanswered := map[string]int{}
	cause := handshake
	for i, message := range c.messages {
		if message.FromClient {
			if !isHeartbeat(c.data[i]) {
				cause = i
				if call := callOf(c.data[i]); call != "" {
					unanswered[call] = i
				}
			}
			continue
		}
		waitsFor := cause
		if beat, ok := beats[i]; ok {
			waitsFor = beat
		} else if len(unanswered) > 0 {
			call := callOf(c.data[i])
			if asked, ok := unanswered[call]; ok {
				waitsFor = asked
				delete(unanswered, call)
			}
		}
		c.replies[waitsFor] = append(c.replies[waitsFor], i)
	}
}

// answersToHeartbeats maps server messages to the client's heartbeats that they answer.
func (c *Conversation) answersToHeartbeats() map[int]int {
	answers, prompt := map[int]int{}, map[int]int{}
	var beats []int
	waiting := -1
	for i, message := range c.messages {
		switch beat := message.Close == 0 && isHeartbeat(c.data[i]); {
		case beat && message.FromClient:
			// The client's answer to the server's heartbeat asks for nothing.
			if _, answered := answers[i-1]; i > 0 && !answered && !c.messages[i-1].FromClient && isHeartbeat(c.data[i-1]) {
				continue
			}
			beats, waiting = append(beats, i), i
		case message.FromClient || waiting < 0:
		case beat:
			answers[i], waiting = waiting, -1
		case i == waiting+1 && message.Close == 0 && message.At.MS-c.messages[waiting].At.MS <= promptMS:
			prompt[i] = waiting
		}
	}
	if len(answers) == 0 && len(prompt) == len(beats) {
		answers = prompt // each is answered, in words of the app's own
	}
	if len(beats) == 1 {
		// A single one may be a question like any other.
		for i := beats[0] + 1; i < len(c.messages) && !c.messages[i].FromClient && c.messages[i].At.MS-c.messages[beats[0]].At.MS <= promptMS; i++ {
			answers[i] = beats[0]
		}
	}
	return answers
}
