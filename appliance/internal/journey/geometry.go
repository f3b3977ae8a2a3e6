package journey

import "math"

// curveSteps is how many straight pieces make a quarter circle.
const curveSteps = 6

func direction(from, to point) point {
	length := math.Hypot(to.x-from.x, to.y-from.y)
	if length == 0 {
		return point{}
	}
	return point{(to.x - from.x) / length, (to.y - from.y) / length}
}

// outline goes round a rectangle with rounded corners.
func outline(x, y, width, height, radius float64) []point {
	centers := []point{{x + width - radius, y + height - radius}, {x + radius, y + height - radius}, {x + radius, y + radius}, {x + width - radius, y + radius}}
	var points []point
	for corner, center := range centers {
		for step := range curveSteps + 1 {
			sin, cos := math.Sincos((float64(corner) + float64(step)/curveSteps) * math.Pi / 2)
			points = append(points, point{center.x + radius*cos, center.y + radius*sin})
		}
	}
	return points
}

// roundedCorners replaces each bend of a path by a short curve.
func roundedCorners(path []point) []point {
	const radius = 7
	points := []point{path[0]}
	for i := 1; i < len(path)-1; i++ {
		corner := path[i]
		back, on := direction(corner, path[i-1]), direction(corner, path[i+1])
		for step := range curveSteps + 1 {
			t := float64(step) / curveSteps
			before, after := radius*(1-t)*(1-t), radius*t*t
			points = append(points, point{corner.x + back.x*before + on.x*after, corner.y + back.y*before + on.y*after})
		}
	}
	return append(points, path[len(path)-1])
}
