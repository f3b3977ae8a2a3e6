// Reprobox captures web bugs as cards and replays them pixel for pixel.
//
// Every command but serve is a client of the REST API, served in this process
// or by a remote appliance. A command has a file of its own and a line in root.go.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	// Only results may go to stdout, whatever an embedded server prints.
	stdout := os.Stdout
	os.Stdout = os.Stderr

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(newCLI(os.Stdin, stdout, os.Stderr).execute(ctx, os.Args[1:]))
}
