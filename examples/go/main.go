// Makes IDs through driftflake's C library.
package main

// #cgo pkg-config: driftflake
// #cgo CFLAGS: -std=c23
// #include <stdlib.h>
// #include <driftflake.h>
import "C"

import (
	"fmt"
	"log"
	"runtime"
	"unsafe"
)

// Generator makes IDs. Goroutines can share it.
type Generator struct{ handle *C.driftflake_generator }

// call stays on one thread, because the library keeps an error's message for each thread.
func call(function func() C.int) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if status := function(); status != C.DRIFTFLAKE_OK {
		name, message := C.driftflake_error_name(status), C.driftflake_last_error()
		return fmt.Errorf("%s: %s", C.GoString(name), C.GoString(message))
	}
	return nil
}

// Open takes a name and a value for each option.
func Open(options ...string) (Generator, error) {
	list := make([]*C.char, len(options)+1)
	for i, text := range options {
		list[i] = C.CString(text)
		defer C.free(unsafe.Pointer(list[i]))
	}
	var handle *C.driftflake_generator
	err := call(func() C.int { return C.driftflake_open(&list[0], &handle) })
	return Generator{handle}, err
}

// NextID returns an ID greater than all before it.
func (g Generator) NextID() (int64, error) {
	var id C.int64_t
	err := call(func() C.int { return C.driftflake_next_id(g.handle, &id) })
	return int64(id), err
}

// Fill fills a slice with IDs in rising order.
func (g Generator) Fill(ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	first := (*C.int64_t)(unsafe.Pointer(&ids[0]))
	return call(func() C.int { return C.driftflake_fill(g.handle, first, C.size_t(len(ids))) })
}

// Close makes later calls fail.
func (g Generator) Close() { C.driftflake_close(g.handle) }

func run() error {
	// A fixed worker number is for one machine.
	ids, err := Open("worker", "1")
	if err != nil {
		return err
	}
	defer ids.Close()

	id, err := ids.NextID()
	if err != nil {
		return err
	}
	batch := make([]int64, 3)
	if err := ids.Fill(batch); err != nil {
		return err
	}
	for _, each := range append([]int64{id}, batch...) {
		fmt.Println(each)
	}
	return nil
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
