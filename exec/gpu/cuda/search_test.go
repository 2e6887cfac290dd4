package cuda

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestLibrariesAreFoundUnderInstallPrefixes(t *testing.T) {
	for _, test := range []struct{ installer, variable, value, file string }{
		{"the toolkit", "CUDA_HOME", "", "lib64/libnvrtc.so.12"},
		{"the toolkit's target", "CUDA_PATH", "", "targets/x86_64-linux/lib/libnvrtc.so.13"},
		{"conda", "CONDA_PREFIX", "", "lib/libnvrtc.so.13"},
		{"pip for CUDA 12", "VIRTUAL_ENV", "", "lib/python3.11/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12"},
		{"pip for CUDA 13", "CONDA_PREFIX", "", "lib/python3.12/site-packages/nvidia/cu13/lib/libnvrtc.so.13"},
		{"pip --user", "HOME", "", ".local/lib/python3.12/site-packages/nvidia/cu13/lib/libnvrtc.so.13"},
		{"pip of the Python on the path", "PATH", "bin", "lib/python3/dist-packages/nvidia/cu13/lib/libnvrtc.so.13"},
	} {
		t.Run(test.installer, func(t *testing.T) {
			prefix := filepath.Join(t.TempDir(), "my [env]")
			library := filepath.Join(prefix, test.file)
			for _, file := range []string{library, filepath.Join(prefix, "bin/python3")} {
				if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, nil, 0o700)); err != nil {
					t.Fatal(err)
				}
			}
			t.Setenv(test.variable, filepath.Join(prefix, test.value))
			if paths := listLibraryPaths(filepath.Base(library)); !slices.Contains(paths, library) {
				t.Errorf("%s is not among %q", library, paths)
			}
		})
	}
}

func TestErrorNamesInvalidNVRTCPath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "libnvrtc.so")
	t.Setenv("GSQL_NVRTC", path)
	if _, err := LoadCompiler(); !errors.Is(err, ErrNoCompiler) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}
