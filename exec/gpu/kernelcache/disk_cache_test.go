package kernelcache

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestDiskCacheEvictsLeastRecentlyUsed(t *testing.T) {
	f, err := openDiskCache(t.TempDir(), 3)
	if err != nil {
		t.Fatal(err)
	}
	for i, name := range []string{"a", "b", "c"} {
		f.write(name, []byte(name))
		if err := os.Chtimes(filepath.Join(f.path, name), time.Time{}, time.Unix(int64(i+1), 0)); err != nil {
			t.Fatal(err)
		}
	}
	f.read("a")
	f.write("d", []byte("d"))
	for name, kept := range map[string]bool{"a": true, "b": false, "c": true, "d": true} {
		if image, ok := f.read(name); ok != kept || ok && string(image) != name {
			t.Errorf("read(%s) = %q, %t", name, image, ok)
		}
	}
}

func TestCorruptFileIsIgnored(t *testing.T) {
	f := &diskCache{path: t.TempDir(), maxFiles: maxDiskFiles}
	f.write("a", []byte("an image"))
	if err := os.Truncate(filepath.Join(f.path, "a"), 36); err != nil {
		t.Fatal(err)
	}
	if image, ok := f.read("a"); ok {
		t.Errorf("read %q", image)
	}
}
