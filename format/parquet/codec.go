package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	thrift "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// maxCompressionRatios has the supported codecs, each with a bound on its output bytes per input byte.
var maxCompressionRatios = map[thrift.CompressionCodec]int64{
	thrift.Uncompressed: 1, thrift.Snappy: 32, thrift.Lz4: 256, thrift.Lz4Raw: 256, thrift.Gzip: 1 << 11, thrift.Zstd: 1 << 16, thrift.Brotli: 1 << 22,
}

// getZstdDecoder returns a decoder that never grows its output beyond the capacity of the destination.
var getZstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0))
})

// decompressPage fills dst, and fails unless src decompresses to exactly len(dst) bytes. The codecs of
// parquet-go are not used, because they allocate whatever src asks for.
func decompressPage(codec thrift.CompressionCodec, dst, src []byte) error {
	size, err := decompressBlock(codec, dst, src)
	if err != nil {
		return fmt.Errorf("the page's %s data cannot be decompressed: %w", codec, err)
	}
	if size != len(dst) {
		return fmt.Errorf("the page declares %d uncompressed bytes, but has %d", len(dst), size)
	}
	return nil
}

func decompressBlock(codec thrift.CompressionCodec, dst, src []byte) (size int, err error) {
	switch codec {
	case thrift.Snappy:
		if size, err = snappy.DecodedLen(src); size == len(dst) && err == nil {
			_, err = snappy.Decode(dst, src)
		}
		return size, err
	case thrift.Zstd:
		decoder, err := getZstdDecoder()
		if err == nil {
			dst, err = decoder.DecodeAll(src, dst[:0])
		}
		return len(dst), err
	case thrift.Gzip:
		reader, err := gzip.NewReader(bytes.NewReader(src))
		if err != nil {
			return 0, err
		}
		return readToEnd(reader, dst)
	case thrift.Brotli:
		return readToEnd(brotli.NewReader(bytes.NewReader(src)), dst)
	case thrift.Lz4:
		if size, framed := decodeHadoopLZ4(dst, src); framed {
			return size, nil
		}
	}
	return lz4.UncompressBlock(src, dst)
}

// readToEnd fills dst from reader, which must end there.
func readToEnd(reader io.Reader, dst []byte) (int, error) {
	size, err := io.ReadFull(reader, dst)
	if err != nil {
		return size, err
	}
	excess, err := io.Copy(io.Discard, io.LimitReader(reader, 1))
	if excess > 0 {
		err = fmt.Errorf("it exceeds the declared %d bytes", size)
	}
	return size, err
}

// decodeHadoopLZ4 reads what Spark calls lz4: frames of a plain size and the blocks that make it up,
// each after its own size. Other writers store one bare block under the same codec's name.
func decodeHadoopLZ4(dst, src []byte) (written int, ok bool) {
	frameEnd := 0
	for len(src) >= 4 {
		size := int(binary.BigEndian.Uint32(src))
		if src = src[4:]; written == frameEnd {
			frameEnd += size
			continue
		}
		if size > len(src) || frameEnd > len(dst) {
			return 0, false
		}
		n, err := lz4.UncompressBlock(src[:size], dst[written:frameEnd])
		if err != nil {
			return 0, false
		}
		written, src = written+n, src[size:]
	}
	return written, len(src) == 0 && written == frameEnd
}
