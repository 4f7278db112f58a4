// SPDX-License-Identifier: GPL-2.0
// A struct of another package, with tags and an embedded mutex.
package main

import (
	"encoding/json"
	"os"

	"ledger/book"
)

func main() {
	done := make(chan bool)
	go func() { book.Count(&book.Main.Credits); done <- true }()
	book.Count(&book.Main.Debits)
	<-done

	book.Main.Lock()
	text, _ := json.Marshal(&book.Main)
	if string(text) != `{"in":15000000,"Debits":15000000,"Fees":0}` {
		os.Exit(1)
	}
}
