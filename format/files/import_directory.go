package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// ImportDir is the only directory whose files SQL may name. If it is empty, SQL may name none.
type ImportDir string

// openRoot opens the directory as an os.Root, which ".." and symbolic links cannot escape. path is for errors.
func (d ImportDir) openRoot(path string) (*os.Root, error) {
	if d == "" {
		return nil, sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied for file "%s"`, path).
			WithHint(`Start the server with --import-dir and keep the file there, or use gsqld load or psql's \copy.`)
	}
	root, err := os.OpenRoot(string(d))
	if err != nil {
		return nil, newOpenError(path, err)
	}
	return root, nil
}

// openFile takes an absolute path, or one relative to the directory.
func (d ImportDir) openFile(path string) (*os.File, error) {
	root, err := d.openRoot(path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	opened, err := root.OpenFile(d.makeRelative(path), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, newOpenError(path, err)
	}
	return opened, nil
}

// Find returns the file of that name if there is one, and else those that match it, in order of name.
func (d ImportDir) Find(pattern string, progress *Progress) ([]*Input, error) {
	inputs, err := NewInputs([]string{pattern}, d.openFile, progress)
	if err == nil || sqlerr.From(err).Code != sqlerr.UndefinedFile || !strings.ContainsAny(pattern, "*?[") {
		return inputs, err
	}
	root, err := d.openRoot(pattern)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	relative := d.makeRelative(pattern)
	if strings.Contains(relative, "**") {
		return nil, sqlerr.Unsupported("** in a pattern").WithHint("Write */ for each directory level.")
	}
	paths, err := fs.Glob(root.FS(), relative)
	if err != nil {
		return nil, formaterr.NewInvalidParameter(`"%s" is not a valid pattern`, pattern)
	}
	if paths = slices.DeleteFunc(paths, func(path string) bool { return isHidden(path, relative) }); len(paths) == 0 {
		return nil, sqlerr.New(sqlerr.UndefinedFile, `no file matches "%s"`, pattern)
	}
	return NewInputs(paths, d.openFile, progress)
}

// isHidden reports whether a wildcard matched a name's leading dot, which in a shell it would not,
// or the marker that Spark leaves beside its files.
func isHidden(path, pattern string) bool {
	return strings.Count("/"+path, "/.") > strings.Count("/"+pattern, "/.") || filepath.Base(path) == "_SUCCESS"
}

// makeRelative strips the directory from an absolute path inside it. os.Root rejects any other absolute path.
func (d ImportDir) makeRelative(path string) string {
	if !filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	for _, resolve := range []func(string) (string, error){filepath.Abs, resolvePath} {
		if dir, err := resolve(string(d)); err == nil {
			if content, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(content) {
				return content
			}
		}
	}
	return path
}

func resolvePath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func newOpenError(path string, err error) error {
	errno, isErrno := errors.AsType[syscall.Errno](err)
	if !isErrno {
		return sqlerr.New(sqlerr.InsufficientPrivilege, `file "%s" is outside the import directory`, path)
	}
	return sqlerr.New(getErrnoCode(errno), `could not open file "%s": %v`, path, errno)
}

func getErrnoCode(errno syscall.Errno) sqlerr.Code {
	switch errno {
	case syscall.ENOENT, syscall.ENOTDIR:
		return sqlerr.UndefinedFile
	case syscall.EACCES, syscall.EPERM, syscall.EROFS:
		return sqlerr.InsufficientPrivilege
	case syscall.ENOSPC, syscall.EDQUOT:
		return sqlerr.DiskFull
	default:
		return sqlerr.IOError
	}
}
