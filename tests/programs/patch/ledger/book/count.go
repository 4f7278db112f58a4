// SPDX-License-Identifier: GPL-2.0
package book

import "sync/atomic"

var Main Book

//go:noinline
func Count(sum *int64) {
	for i := 0; i < 15000000; i++ {
		atomic.AddInt64(sum, 1)
	}
}
