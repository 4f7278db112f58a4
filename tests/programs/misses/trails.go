// SPDX-License-Identifier: GPL-2.0
// Follows a list through a slice. With a second argument its links are in order.
package main

import (
	"fmt"
	"math/rand"
	"os"
	"strconv"
	"time"
)

type stop struct {
	next  *stop
	notes [15]int64
}

//go:noinline
func length(s *stop) (n int) {
	for ; s != nil; s = s.next { // misses
		n++
	}
	return n
}

func main() {
	bytes, _ := strconv.Atoi(os.Args[1])
	stops := make([]stop, bytes/128)
	for i := 1; i < len(stops); i++ {
		before := &stops[i-1]
		if len(os.Args) == 2 {
			before = &stops[rand.Intn(i)]
		}
		stops[i].next, before.next = before.next, &stops[i]
	}

	start, passes := time.Now(), 0.0
	for time.Since(start).Seconds() < 0.6 && length(&stops[0]) > 0 {
		passes++
	}
	fmt.Println(passes / time.Since(start).Seconds())
}
