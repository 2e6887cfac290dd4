package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// releaseVersion is also the version in client/python/pyproject.toml.
const releaseVersion = "0.1.0"

type versionCommand struct{}

func (versionCommand) Run(output outputStreams) error {
	_, err := fmt.Fprintln(output.out, formatVersion())
	return err
}

// formatVersion names the commit too, if the binary was built in a checkout.
func formatVersion() string {
	text := fmt.Sprintf("gsqld %s %s/%s %s", releaseVersion, runtime.GOOS, runtime.GOARCH, runtime.Version())
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			switch {
			case setting.Key == "vcs.revision":
				text += fmt.Sprintf(", commit %.12s", setting.Value)
			case setting.Key == "vcs.modified" && setting.Value == "true":
				text += " with changes"
			}
		}
	}
	return text
}
