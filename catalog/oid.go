package catalog

// The OIDs of stored objects are those from FirstOID up to DerivedOIDs. Clients treat lower OIDs as
// system objects.
const (
	FirstOID    = 16384
	DerivedOIDs = 1 << 30
)

// OID returns the OID that clients see for the table, view or schema with id.
func OID(id uint64) uint32 { return FirstOID + uint32(id%(DerivedOIDs-FirstOID)) }
