// Package pgcodec converts values from and to PostgreSQL's text and binary formats, as its input, output,
// receive and send functions do, with the same errors.
package pgcodec
