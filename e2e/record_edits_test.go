package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/reprobox/reprobox/appliance/model"
)

func TestARecordingSurvivesItsPersonsMistakes(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><style>body { margin: 0 } body > * { display: block; height: 40px; width: 200px }</style><a href=/two>Two</a><button>Buy</button>`)
	}))
	defer site.Close()
	// Under nohup the command would inherit that a hangup is ignored, unless this process handles it.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	u := newUser(t)
	first, page := u.livePage("record", site.URL, "-o", "edited.card")
	second, secondPage := u.livePage("record", site.URL, "-o", "none.card")
	visit(t, "live/record-edits.mjs", map[string]string{"page": page, "second": secondPage, "pid": strconv.Itoa(second.cmd.Process.Pid)})
	first.exits(t, 0)

	if got, want := strings.TrimSpace(recordedSteps(t, u, "edited.card")), "click link \"Two\"\nback\nreload\ncapture \"final\""; got != want {
		t.Errorf("the steps are\n%s\nwant\n%s", got, want)
	}
	bug := decode[model.Inspection](t, u.run(0, "inspect", "edited.card", "--json").stdout).Bug
	if bug.Description != `On button "Buy": It should say Pay` || bug.Observed != "Typed before a reload" {
		t.Errorf("the bug is %+v", bug)
	}
	u.replay(0, "edited.card", "--strict")

	second.stop(syscall.SIGHUP)
	draft := regexp.MustCompile(`draft save (\w+)`).FindStringSubmatch(second.output())
	if draft == nil {
		t.Fatal("the recording was lost with its terminal")
	}
	u.run(0, "draft", "save", draft[1], "-o", "rescued.card")
	contains(t, recordedSteps(t, u, "rescued.card"), `click button "Buy"`)
}
