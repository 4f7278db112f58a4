// SPDX-License-Identifier: GPL-2.0
package book

import "sync"

// Book is in a file without code, which DWARF does not name.
type Book struct {
	Credits      int64 `json:"in"` // paid in
	Debits, Fees int64
	sync.Mutex
	Secret *string `json:"-"`
}
