package manifest

import (
	"encoding/binary"
	"errors"
	"os"

	"github.com/gsqld/gsqld/storage/internal/vfs"
)

// commitMarker is a file with the ID of a bbolt transaction that is known to be durable. bbolt
// treats a corrupt latest meta page as a torn commit, and opens the previous state. Only an ID that is stored
// elsewhere distinguishes the two cases.
//
// It is written after a commit's sync and is not synced itself, so it may lag but is never ahead.
// For the same reason a failure to read or write it is ignored.
type commitMarker struct{ file *os.File }

const commitMarkerBytes = 12

func openCommitMarker(path string) (commitMarker, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	return commitMarker{file}, err
}

// read returns 0 if the file is empty or fails its checksum.
func (m commitMarker) read() int {
	var contents [commitMarkerBytes]byte
	if _, err := m.file.ReadAt(contents[:], 0); err != nil || binary.LittleEndian.Uint32(contents[8:]) != vfs.Checksum(0, contents[:8]) {
		return 0
	}
	return int(binary.LittleEndian.Uint64(contents[:]))
}

func (m commitMarker) write(transactionID int) {
	_, _ = m.file.WriteAt(encodeCommitMarker(transactionID), 0)
}

// encodeCommitMarker returns the file's contents.
func encodeCommitMarker(transactionID int) []byte {
	number := binary.LittleEndian.AppendUint64(nil, uint64(transactionID))
	return binary.LittleEndian.AppendUint32(number, vfs.Checksum(0, number))
}

func (m commitMarker) close() error {
	if m.file == nil {
		return nil
	}
	return errors.Join(m.file.Sync(), m.file.Close())
}
