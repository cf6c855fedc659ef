// Package study holds what every stage passes on. A Plan says what to measure,
// and never changes. A Record is what was measured, and only grows.
//
// It draws no conclusions, words nothing, and touches no clock, file or process.
package study
