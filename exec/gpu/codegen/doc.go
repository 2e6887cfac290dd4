// Package codegen translates a physical plan into CUDA kernels. It is pure: [Generate] takes the plan,
// the storage properties of the scanned columns and the device limits, and returns a [Program] of
// plain data. It allocates no device memory and launches nothing; package gpu does both.
//
// # Kernels and slots
//
// Each pipeline is one fused kernel: scan, filters, probes and sink. Generation is data-centric: the
// source and each step leave their blocks open, and the sink emits the innermost code, which runs
// once for each surviving row. The generated code is short calls into the device library,
// exec/gpu/lib.
//
// Literals, sizes and addresses are never part of the source. Each is a [Slot], and a [Kernel] lists
// the slots that make up its parameter. A user's text therefore never becomes source, and new literals
// need no new kernel unless they change how a stage works: when they move an estimate across a
// threshold, change a value's width or sign or a LIKE pattern's form, or move a short IN list or a small
// group table into another size class.
//
// # Column properties
//
// [ColumnProperties] carries each value's range, nullability and dictionary from the snapshot's
// statistics through every expression and stage. A numeric whose range fits is a 32- or 64-bit
// integer, and an overflow check is omitted where the range proves it unnecessary. A string is either
// a dictionary code or a view (a pointer and a length), whose bytes are copied only into the result.
//
// # Table scans
//
// A thread reads a vector of [VectorRows] rows with one load, and applies the cheap filters and the
// joins' bitmaps in unrolled code. Surviving rows are compacted into a queue per warp, so the rest of
// the pipeline is compiled once, runs on full warps and loads its columns late. A predicate on a string
// with a small dictionary is evaluated on the host for each entry, and reaches the kernel as a bitmap.
//
// # Strategies
//
// The first strategy that the column properties and estimates allow is chosen:
//
//	join       bitmap; direct-address table; table indexed by a key's rank in the bitmap;
//	           chained hash table; nested loop if there is no equality
//	aggregate  registers; shared memory per thread; shared memory per block; direct-address table;
//	           hash table of packed keys; hash table of any keys
//	sort       merge sort of row indexes with a 64-bit key prefix, truncated to N rows for a top-N
//
// Ranks keep sparse keys that are probed in order adjacent, where a hash would scatter them. A sparse
// bitmap that exceeds a multiprocessor's L1 cache gets a summary bitmap in front of it.
//
// Aggregate state is zero-initialised 64-bit words, each updated by one atomic operation. An exact sum
// is split into limbs too narrow to overflow, so it needs no carry. Atomics on one address serialise,
// so each block pre-aggregates the first groups that it sees in shared memory, which absorbs skewed
// keys. A stage that only scans the groups of a direct-address table reads them from its slots.
//
// Window functions are expressions over a sorted relation and four primitives: the bounds of a row's
// run of equal keys, the value at a row, a binary search, and an aggregate over a range of rows. The
// last reads a segment tree, so its cost is logarithmic in the frame's length.
package codegen
