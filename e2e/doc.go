// Package e2e tests the binary and the image from the outside, as a user would.
//
// The harness is in the files named harness_*: a user at a terminal, a server
// to call over REST, containers of the image, and packages from npm.
package e2e
