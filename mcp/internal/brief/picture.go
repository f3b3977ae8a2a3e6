package brief

import (
	"bytes"
	"fmt"
	"image"
	"image/png"

	"golang.org/x/image/draw"
)

// Model APIs refuse larger pictures, and with them the whole conversation.
const (
	maxSide         = 2000
	maxPictureBytes = 3 << 20
)

// Picture describes a PNG that goes with a result.
type Picture struct {
	// Width and Height are the original's.
	Width  int `json:"width"`
	Height int `json:"height"`
	// ShownAt is the size of a picture that had to be scaled down.
	ShownAt string `json:"shown_at,omitempty"`
}

// FitPicture returns a PNG as it is, or scaled down until a model can take it.
func FitPicture(content []byte) ([]byte, Picture, error) {
	config, err := png.DecodeConfig(bytes.NewReader(content))
	if err != nil {
		return nil, Picture{}, fmt.Errorf("the picture is not a PNG: %w", err)
	}
	picture, longest := Picture{Width: config.Width, Height: config.Height}, max(config.Width, config.Height)
	if longest <= maxSide && len(content) <= maxPictureBytes {
		return content, picture, nil
	}
	original, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		return nil, picture, fmt.Errorf("the picture is not a PNG: %w", err)
	}
	for side := min(longest, maxSide); ; side = side * 2 / 3 {
		scaled := image.NewRGBA(image.Rect(0, 0, max(1, config.Width*side/longest), max(1, config.Height*side/longest)))
		draw.BiLinear.Scale(scaled, scaled.Bounds(), original, original.Bounds(), draw.Src, nil)
		var encoded bytes.Buffer
		if err := png.Encode(&encoded, scaled); err != nil || encoded.Len() <= maxPictureBytes {
			picture.ShownAt = fmt.Sprintf("%dx%d", scaled.Rect.Dx(), scaled.Rect.Dy())
			return encoded.Bytes(), picture, err
		}
	}
}
