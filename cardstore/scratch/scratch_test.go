package scratch

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestASweepTakesWhatAKilledProcessLeftAndNothingElse(t *testing.T) {
	if os.Getenv("SCRATCH_OWNER") != "" {
		file, err := NewFile("download")
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		fmt.Println(file.Name())
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	owner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	owner.Env = append(os.Environ(), "SCRATCH_OWNER=1")
	stdin, _ := owner.StdinPipe()
	defer stdin.Close()
	stdout, _ := owner.StdoutPipe()
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	theirs, _ := bufio.NewReader(stdout).ReadString('\n')
	ours, err := NewDir("browser")
	if err != nil {
		t.Fatal(err)
	}
	exists := func(path string) bool {
		_, err := os.Stat(strings.TrimSpace(path))
		return err == nil
	}
	if Sweep(); !exists(theirs) || !exists(ours.Path) {
		t.Fatal("a sweep took a folder that is in use")
	}
	_ = owner.Process.Kill()
	_ = owner.Wait()
	if Sweep(); exists(theirs) || !exists(ours.Path) {
		t.Errorf("after the kill, theirs is there: %v, and ours: %v", exists(theirs), exists(ours.Path))
	}
	ours.Remove()
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
