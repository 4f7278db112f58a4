// SPDX-License-Identifier: GPL-2.0

// As owned.c.
package main

import (
	"fmt"
	"sync/atomic"
)

const n = 64

type filler struct {
	low, high []int64
}

var totals = make([]int64, n)
var kept *filler

//go:noinline
func inMembers(f *filler, i int) {
	atomic.AddInt64(&f.low[i%n], 1)
	atomic.AddInt64(&f.high[i%n], 1)
}

//go:noinline
func byGlobal(i int) {
	atomic.AddInt64(&totals[i%n], 1)
}

func main() {
	kept = &filler{make([]int64, n), make([]int64, n)}
	fmt.Printf("%p 8 %d main.filler.low\n", &kept.low[0], n)
	fmt.Printf("%p 8 %d main.filler.high\n", &kept.high[0], n)
	fmt.Printf("%p 8 %d main.totals\n", &totals[0], n)
	for i := 0; i < 3000000; i++ {
		inMembers(kept, i)
		byGlobal(i)
	}
}
