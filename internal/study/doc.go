// Package study holds what was measured: axes, settings, samples and evidence.
// It draws no conclusions and imports nothing else of this module.
package study
