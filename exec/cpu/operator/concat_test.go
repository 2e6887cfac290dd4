package operator

import (
	"math"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

func TestRowCountErrorNamesLimit(t *testing.T) {
	if err := CheckRowCount(math.MaxInt32 - 1); err != nil {
		t.Fatalf("got %v for the largest valid row count", err)
	}
	err := CheckRowCount(math.MaxInt32)
	if err == nil || sqlerr.From(err).Code != sqlerr.ProgramLimitExceeded || !strings.Contains(err.Error(), "2147483646") {
		t.Fatalf("got %v, expected error 54000 with the limit", err)
	}
}
