#include <stdatomic.h>
#include <time.h>

#ifndef CLOCK_REALTIME_COARSE
#define CLOCK_REALTIME_COARSE CLOCK_REALTIME
#endif

static inline void read_clocks_and_swap(atomic_ullong *counter) {
    struct timespec coarse, precise;
    clock_gettime(CLOCK_REALTIME_COARSE, &coarse);
    clock_gettime(CLOCK_REALTIME, &precise);
    unsigned long long seen = atomic_load(counter);
    atomic_compare_exchange_strong(counter, &seen,
                                   (unsigned long long)(coarse.tv_nsec + precise.tv_nsec));
}

void read_clock_and_add(atomic_ullong *counter);
void look_up_and_add(atomic_ullong *handle);
void read_clocks_and_swap_in_library(atomic_ullong *counter);
