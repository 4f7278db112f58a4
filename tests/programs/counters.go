// SPDX-License-Identifier: GPL-2.0

// Two goroutines count in adjacent words.
package main

import (
	"runtime"
	"sync/atomic"
)

// The linker aligns an array of this size to 32 bytes.
var counters [4]int64

func count(counter *int64) {
	runtime.LockOSThread()
	for {
		atomic.AddInt64(counter, 1)
	}
}

func main() {
	go count(&counters[0])
	count(&counters[1])
}
