package pgcatalog

// DatabaseName is the name of the only database.
const DatabaseName = "gsql"

// IsSystemSchema reports whether name is pg_catalog or information_schema.
func IsSystemSchema(name string) bool { return name == SystemSchema || name == InformationSchema }
