package probe

import (
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/sources"
)

func TestLinesArePairedByTheirText(t *testing.T) {
	here := counted{file: &sources.File{Content: "guard\nstart\n  loop\nnew\nend\n"}, counts: map[int]int{1: 1, 2: 1, 3: 2, 4: 1, 5: 0}}
	there := counted{file: &sources.File{Content: "start\nloop\nold\nend\n"}, counts: map[int]int{1: 1, 2: 5, 3: 4, 4: 1}}
	equal(t, "differences", differences(here, there), "[{line:1,count:1,code:guard},{line:3,count:2,against:5,against_line:2,code:loop},"+
		"{line:4,count:1,code:new},{line:0,count:0,against:4,against_line:3,code:old},{line:5,count:0,against:1,against_line:4,code:end}]")
	equal(t, "the same", differences(here, here), "null")
	here.file = &sources.File{}
	equal(t, "without the text", len(differences(here, there)), "2")
}
