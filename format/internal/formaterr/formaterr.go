// Package formaterr constructs the errors that all codecs report.
package formaterr

import "github.com/gsqld/gsqld/internal/sqlerr"

func NewInvalidParameter(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, format, args...)
}

func NewBadFormat(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.BadCopyFileFormat, format, args...)
}

func NewUnknownOption(function, option string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedFunction, `%s has no option "%s"`, function, option)
}

func NewTooManyColumns() error {
	return sqlerr.New(sqlerr.TooManyColumns, "a file can have at most %d columns", MaxColumns)
}

const MaxColumns = 1600
