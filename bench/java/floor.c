/* The least that a call from Java into native code can cost. */
#include <jni.h>
#include <stdatomic.h>
#include <time.h>

JNIEXPORT jlong JNICALL Java_bench_Subjects_empty(JNIEnv *, jclass, jlong value) {
    return value;
}

/* With what no generator on a shared counter can do without. */
JNIEXPORT jlong JNICALL Java_bench_Subjects_clockAndAdd(JNIEnv *, jclass) {
    static _Atomic jlong counter;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now.tv_nsec + atomic_fetch_add(&counter, 1);
}
