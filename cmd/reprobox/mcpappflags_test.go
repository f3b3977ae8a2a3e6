package main

import (
	"slices"
	"testing"
)

func TestACommandIsSplitWithoutAShell(t *testing.T) {
	for command, want := range map[string][]string{
		` node  server.js `:           {"node", "server.js"},
		`node 'my server.js' ""`:      {"node", "my server.js", ""},
		`run --name="it's" $HOME; ls`: {"run", "--name=it's", "$HOME;", "ls"},
		`C:\bin\server.exe`:           {`C:\bin\server.exe`},
		`node "server.js`:             nil,
	} {
		if got := commandWords(command); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
