package number

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/wide"
)

// bucketOverloads declares width_bucket(operand, start, end, count).
func bucketOverloads() []function.Overload {
	count := column.Int4.Type()
	floats := function.Function{
		Result: count, CanFail: true, Eval: bucketBody(floatBucket), Device: "float_bucket($ctx, $1, $2, $3, $4)",
	}
	numerics := func(args []function.Arg) *function.Function {
		return &function.Function{
			Args: append(getCommonScaleTypes(args[:3]), count), Result: count, CanFail: true,
			Eval: bucketBody(numericBucket), Device: "bucket_of<i128>($ctx, $1, $2, $3, $4)",
		}
	}
	return slices.Concat(
		declare(fixed(floats), append(repeatParam(3, column.Float8), column.Int4), "width_bucket"),
		declare(numerics, append(repeatParam(3, column.Numeric), column.Int4), "width_bucket"))
}

func bucketBody[T column.Element](bucket func(v, start, end T, count int64) (int64, error)) function.Body {
	return func(args []*column.Vector, out *column.Vector) (err error) {
		v, start, end := column.Elements[T](args[0]), column.Elements[T](args[1]), column.Elements[T](args[2])
		for i := 0; i < len(out.Ints) && err == nil; i++ {
			out.Ints[i], err = bucket(v[i], start[i], end[i], args[3].Ints[i])
		}
		return err
	}
}

// bucketOf handles invalid arguments and values outside the range. For the others, bucketIndex returns the
// number of whole buckets between start and v.
func bucketOf[T any](v, start, end T, count int64, compare func(a, b T) int, bucketIndex func() int64) (int64, error) {
	direction := compare(end, start)
	switch {
	case count <= 0:
		return 0, errBucketCount
	case direction == 0:
		return 0, errBucketEqual
	case compare(start, v) == direction:
		return 0, nil
	case compare(end, v) == direction:
		return bucketIndex() + 1, nil
	case count == math.MaxInt32:
		return 0, integers[column.Int4].overflow()
	default:
		return count + 1, nil
	}
}

func floatBucket(v, start, end float64, count int64) (int64, error) {
	if math.IsNaN(v) || !isFinite(start) || !isFinite(end) {
		return 0, errBucketNotFinite
	}
	return bucketOf(v, start, end, count, cmp.Compare, func() int64 {
		bucketIndex := float64(count) * (v - start) / (end - start)
		if !isFinite(bucketIndex) || isInf(end-start) {
			bucketIndex = float64(count) * ((v/2 - start/2) / (end/2 - start/2))
		}
		return min(int64(bucketIndex), count-1)
	})
}

func numericBucket(v, start, end wide.Int128, count int64) (int64, error) {
	return bucketOf(v, start, end, count, wide.Int128.Cmp, func() int64 {
		bucketIndex, length := new(big.Int).Sub(v.Big(), start.Big()), new(big.Int).Sub(end.Big(), start.Big())
		return bucketIndex.Mul(bucketIndex, big.NewInt(count)).Quo(bucketIndex, length).Int64()
	})
}
