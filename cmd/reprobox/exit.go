package main

import (
	"fmt"

	"github.com/reprobox/reprobox/api/client"
)

// exitCode is the error of a command that has said all there is to say.
type exitCode int

const (
	exitPassed      exitCode = 0
	exitFailed      exitCode = 1
	exitStopped     exitCode = 2
	exitBadInput    exitCode = 3
	exitBroke       exitCode = 4
	exitInterrupted exitCode = 130
)

func (e exitCode) Error() string { return fmt.Sprint("exit ", int(e)) }

func exitFor(status client.Status) exitCode {
	switch status {
	case client.Passed:
		return exitPassed
	case client.Failed:
		return exitFailed
	case client.Stopped:
		return exitStopped
	default:
		return exitBroke
	}
}

// badInput makes an error that exits with exitBadInput.
func badInput(format string, args ...any) error {
	return &client.InputError{Err: fmt.Errorf(format, args...)}
}
