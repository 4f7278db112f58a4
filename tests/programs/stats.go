// SPDX-License-Identifier: GPL-2.0

// Two goroutines count in the fields of a struct on the heap. It prints where those are.
package main

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"unsafe"
)

type stats struct {
	received int64
	sent     int64
}

var config = struct{ limit, retries int64 }{1, 2}

//go:noinline
func receive(s *stats) {
	runtime.LockOSThread()
	for {
		atomic.AddInt64(&s.received, 1) // the access
	}
}

//go:noinline
func send(s *stats) {
	runtime.LockOSThread()
	for {
		atomic.AddInt64(&s.sent, 1)
		atomic.AddInt64(&config.retries, 1)
	}
}

func main() {
	s := new(stats)
	fmt.Printf("%x main.stats.received\n", unsafe.Pointer(&s.received))
	fmt.Printf("%x main.stats.sent\n", unsafe.Pointer(&s.sent))
	fmt.Printf("%x main.config.retries\n", unsafe.Pointer(&config.retries))
	go receive(s)
	send(s)
}
