package browser

import (
	"net"
	"os"
	"strings"
	"testing"
)

func TestABrowserCannotHearOfChangesToTheNetwork(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a browser")
	}
	path, err := Find("")
	if err != nil {
		t.Fatal(err)
	}
	process, err := Launch(t.Context(), Options{Path: path})
	if err != nil {
		t.Fatal(err)
	}
	defer process.Close()
	// A first tab has the network service up.
	if _, err := process.NewContext(t.Context(), ""); err != nil {
		t.Fatal(err)
	}
	table, err := os.ReadFile("/proc/net/netlink")
	if err != nil {
		t.Fatal(err)
	}
	netlink := map[string]bool{}
	for line := range strings.Lines(string(table)) {
		fields := strings.Fields(line)
		netlink["socket:["+fields[len(fields)-1]+"]"] = true
	}
	for _, pid := range familyOf(process.PID()) {
		files, _ := os.ReadDir("/proc/" + pid + "/fd")
		for _, file := range files {
			if target, _ := os.Readlink("/proc/" + pid + "/fd/" + file.Name()); netlink[target] {
				t.Errorf("process %s has the netlink %s", pid, target)
			}
		}
	}
	if _, err := net.Interfaces(); err != nil {
		t.Errorf("the filter reached our own process: %v", err)
	}
}
