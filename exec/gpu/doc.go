// Package gpu runs the stages of a plan on a GPU. Package codegen generates one fused kernel for each
// pipeline; this package allocates their buffers, launches them, and retries what overflows.
//
//	Begin     admission → open the table columns → codegen.Generate → compile all kernels in parallel
//	Run       build join tables and segment trees → run the pipelines into the sink → free dead inputs
//	Download  or Export: package export copies the result out
//
// The engine knows the GPU only as a device.Device. Tests also implement that on the host.
//
// # Memory
//
// One pool holds resident columns, running queries and exports under Config.MemoryLimit. When the
// working set does not fit, these apply in order:
//
//  1. Table columns are pinned only for a scan, and otherwise evicted in LRU order. Those for which a
//     scan has no room are streamed (package resident).
//  2. A hash aggregate, or a stage's largest join, is split into up to 256 hash partitions. Each
//     partition reads the input again, so nothing is spilled.
//  3. Admission control starts queries as their estimated memory allows. One that still runs out waits
//     for exclusive use of the device and retries the stage. No query holds its admission ticket while
//     it waits for the CPU engine or for its client.
//  4. Run returns device.ErrOutOfMemory, and package exec may fall back to the CPU.
//
// Buffers are sized by the planner's estimates, scaled down where earlier stages produced far fewer rows
// than expected. A kernel reports a full hash table, output buffer or string heap in the query's
// control block; the launcher then enlarges it and retries the stage.
//
// # Errors and cancellation
//
// A kernel never traps, because that ends CUDA for the process: an SQL error sets a field of the control
// block. Long loops poll a cancel flag in mapped host memory, because a driver call to set it could
// block on the running kernel. A query owns a stream and arenas, which Close returns on every path;
// nothing is freed by a finalizer.
package gpu
