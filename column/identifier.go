package column

import (
	"encoding/binary"
	"unicode/utf8"
	"uuid"
)

const maxNameBytes = 63

// TruncateName returns as much of s as a name holds.
func TruncateName(s string) string {
	if len(s) <= maxNameBytes {
		return s
	}
	end := maxNameBytes
	for !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end]
}

// AliasValue returns a value of a type such as regclass. It holds the name after the OID, so that it
// sorts by the one and is shown as the other without a catalog. Without a name it is shown as a number.
//
// The parsers of package pgcodec know no catalog, and so give only the half that they read.
func AliasValue(k TypeID, oid uint32, name string) Value {
	return Value{Type: k.Type(), Str: string(binary.BigEndian.AppendUint32(nil, oid)) + name}
}

// Alias undoes AliasValue.
func (v Value) Alias() (oid uint32, name string) {
	if v.Str == "" {
		return 0, ""
	}
	return uint32(readBigEndian(v.Str[:4])), v.Str[4:]
}

// InternalCharOf returns a byte as "char" holds it.
func InternalCharOf(c byte) string { return string([]byte{c}[:min(c, 1)]) }

// FormatUUID returns a UUID as its type holds it.
func FormatUUID(id [16]byte) string { return uuid.UUID(id).String() }
