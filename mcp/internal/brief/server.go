package brief

import (
	"strings"

	"github.com/reprobox/reprobox/api/client"
)

// serverOutput keeps the end, where a crash is told. A server that never started has it in the run's reason.
func serverOutput(run client.Run, size int) string {
	var output string
	switch {
	case strings.HasPrefix(run.ErrorCode, "server_"):
		_, output, _ = strings.Cut(run.Reason, "\n")
	case run.Server != nil && run.Pages.Fault != "":
		output = run.Server.Output
	}
	return strings.ToValidUTF8(output[max(0, len(output)-size):], "")
}
