// SPDX-License-Identifier: GPL-2.0

// Four goroutines count in their own elements of a slice, and move between threads.
// With an argument, the elements that they use are a line apart.
package main

import (
	"os"
	"sync"
	"time"
)

type crawler struct{ pages, bytes uint64 }

//go:noinline
func (c *crawler) fetch(x uint64) uint64 {
	x = (x^x>>29)*0xbf58476d1ce4e5b9 + 1
	c.pages++
	c.bytes += x >> 50
	return x
}

func main() {
	stride := 1
	if len(os.Args) > 1 {
		stride = 8
	}
	crawlers := make([]crawler, 4*stride)
	end := time.Now().Add(900 * time.Millisecond)
	var all sync.WaitGroup
	for i := 0; i < 4; i++ {
		all.Add(1)
		go func(c *crawler, x uint64) {
			defer all.Done()
			for time.Now().Before(end) {
				for n := 0; n < 100000; n++ {
					x = c.fetch(x)
				}
			}
		}(&crawlers[i*stride], uint64(i))
	}
	all.Wait()
}
