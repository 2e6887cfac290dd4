package infer

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestFitsFloatAgreesWithPrinting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		digits := strconv.FormatInt(1e15+random.Int64N(1e17)|1, 10)
		point := 1 + random.IntN(len(digits)-1)
		text := digits[:point] + "." + digits[point:]
		value, _ := strconv.ParseFloat(text, 64)
		expected := strconv.FormatFloat(value, 'f', len(digits)-point, 64) == text || strconv.FormatFloat(value, 'f', -1, 64) == text
		var number NumberLiteral
		if !number.Scan(text) || number.FitsFloat(64) != expected {
			t.Fatalf("%s: expected fitsFloat to be %t", text, expected)
		}
	}
}
