//go:build !unix

package remote

import "os/exec"

func isolate(*exec.Cmd) {}
