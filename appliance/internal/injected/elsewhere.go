package injected

// CaptureConfig is what [Installer] takes to record a realm of a browser that is not
// ours. Its seed is left for that realm to draw.
func CaptureConfig() any { return ForCapture("").Recording().config }

// Installer is the function that [Library] leaves behind.
const Installer = installer
