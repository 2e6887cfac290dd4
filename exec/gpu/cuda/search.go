package cuda

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// listLibraryPaths returns the dlopen candidates in order: name itself, then the files of that name under the
// CUDA toolkit, conda and pip directories.
func listLibraryPaths(name string) []string {
	directories := []string{
		"lib64", "lib", "targets/*/lib",
		"lib*/python3*/*-packages/nvidia/*/lib", // cuda_nvrtc for CUDA 12, and cu13
	}
	paths := []string{name}
	for _, prefix := range listInstallPrefixes() {
		for _, directory := range directories {
			// A prefix may hold characters that mean something in a pattern.
			found, _ := fs.Glob(os.DirFS(prefix), directory+"/"+name)
			for _, path := range found {
				paths = append(paths, filepath.Join(prefix, path))
			}
		}
	}
	return paths
}

// listInstallPrefixes returns the installation prefixes to search, starting with those set in the environment.
func listInstallPrefixes() []string {
	found := []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")}
	self, _ := os.Executable()
	python, _ := exec.LookPath("python3")
	for _, program := range []string{self, python} {
		if bin := filepath.Dir(program); filepath.Base(bin) == "bin" {
			found = append(found, filepath.Dir(bin))
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		found = append(found, filepath.Join(home, ".local"))
	}
	toolkits, _ := filepath.Glob("/usr/local/cuda*")
	found = slices.Concat(found, toolkits, []string{"/opt/cuda", "/usr/local"})
	return slices.DeleteFunc(found, func(prefix string) bool { return !filepath.IsAbs(prefix) })
}
