package card

// KindServer is a call that the app's own server made. The page never sees one.
const KindServer Kind = "server"

// Server marks a card whose capture had the app's own server inside the seal.
// No field holds its command.
type Server struct {
	// Attached says how the server's calls were taken.
	Attached string `json:"attached"`
}
