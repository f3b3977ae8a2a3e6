package main

import (
	"regexp"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
)

// An area may follow the name of its frame, which may itself hold colons.
var areaFlag = regexp.MustCompile(`^(?:(.+):)?(\d{1,6}),(\d{1,6}),(\d{1,6}),(\d{1,6})$`)

// pixelFlags loosen a comparison of frames.
type pixelFlags struct {
	threshold float64
	masks     []string
}

func (p *pixelFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().Float64Var(&p.threshold, "threshold", 0, "ignore colour differences up to this `share` of the range, from 0 to under 1, such as 0.1")
	cmd.Flags().StringArrayVar(&p.masks, "mask", nil, "ignore this area, in one frame or in all: `[FRAME:]X,Y,WIDTH,HEIGHT`; may be given several times")
}

// resolve returns nil when neither flag was given.
func (p *pixelFlags) resolve(cmd *cobra.Command) (*client.PixelOptions, error) {
	if !cmd.Flags().Changed("threshold") && len(p.masks) == 0 {
		return nil, nil
	}
	if valid := p.threshold >= 0 && p.threshold < 1; !valid {
		return nil, badInput("--threshold %v is out of range; give a share of at least 0 and under 1, such as 0.1", p.threshold)
	}
	options := &client.PixelOptions{Threshold: p.threshold}
	for _, text := range p.masks {
		mask, ok := parseArea(text)
		if !ok {
			return nil, badInput("--mask %q: write X,Y,WIDTH,HEIGHT in pixels, or FRAME:X,Y,WIDTH,HEIGHT for one frame", text)
		}
		options.Masks = append(options.Masks, mask)
	}
	return options, nil
}

func parseArea(text string) (client.Mask, bool) {
	parts := areaFlag.FindStringSubmatch(text)
	if parts == nil {
		return client.Mask{}, false
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(parts[i]) // The expression lets only digits through.
		return n
	}
	return client.Mask{Frame: parts[1], Box: client.Box{X: number(2), Y: number(3), Width: number(4), Height: number(5)}}, true
}
