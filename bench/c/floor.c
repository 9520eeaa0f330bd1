// The least that a library can do for one ID. It is built and linked as driftflake's library is.

#define _GNU_SOURCE

#include "floor.h"

void read_clock_and_add(atomic_ullong *counter) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME_COARSE, &time);
    atomic_fetch_add(counter, 1);
}

// A handle is looked up among those that its thread holds, so that another thread can close it.
void look_up_and_add(atomic_ullong *handle) {
    static _Thread_local struct {
        atomic_ullong *handle, *volatile counter;
    } held;
    if (held.handle != handle) held.handle = held.counter = handle;
    struct timespec time;
    clock_gettime(CLOCK_REALTIME_COARSE, &time);
    atomic_fetch_add(held.counter, 1);
}

void read_clocks_and_swap_in_library(atomic_ullong *counter) { read_clocks_and_swap(counter); }
