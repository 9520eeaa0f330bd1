// Times the C interface beside the hardware's floors. Arguments choose workloads; none means all.

#define _GNU_SOURCE

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <driftflake.h>

#include "floor.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { MILLION = 1000000, MOST_CALLERS = 8, IDS_A_TICK = 4096 };

typedef struct {
    const char *name;
    void (*run)(long count);
} subject;

static const char *const UNTHROTTLED[] = {"worker",        "1",  "worker_bits", "1",
                                          "sequence_bits", "21", nullptr};
static const char *const SNOWFLAKE[] = {"worker", "1", nullptr};

static driftflake_generator *ids;
static driftflake_sequence *orders;
static driftflake_layout *layout;
static int64_t buffer[MILLION];
static size_t batch_size;
// In memory that forked children share, as the real counter is.
static atomic_ullong *floor_counter;

static void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "%s failed. %s\n", what, driftflake_last_error());
    exit(1);
}

static void report(const char *workload, const char *name, double value, const char *unit) {
    printf("%s\t%s\t%.3f\t%s\n", workload, name, value, unit);
    fflush(stdout);
}

static int64_t read_ns(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static int ascending(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static double ranked(double *values, size_t count, size_t rank) {
    qsort(values, count, sizeof *values, ascending);
    return values[rank];
}

// A new state file has no allowance for its first second.
static void open_rested(const char *const *options) {
    driftflake_close(ids);
    require(driftflake_open(options, &ids) == DRIFTFLAKE_OK, "open");
    usleep(1100000);
}

static void take_singly(long count) {
    driftflake_generator *generator = ids;
    int64_t id;
    for (long i = 0; i < count; i++) require(!driftflake_next_id(generator, &id), "next_id");
}

static void take_batches(long count) {
    for (long i = 0; i < count; i += (long)batch_size) {
        require(!driftflake_fill(ids, buffer, batch_size), "fill");
    }
}

static void count_singly(long count) {
    driftflake_sequence *sequence = orders;
    int64_t id;
    for (long i = 0; i < count; i++)
        require(!driftflake_sequence_next_id(sequence, &id), "next_id");
}

static void count_in_thousands(long count) {
    for (long i = 0; i < count; i += 1000) {
        require(!driftflake_sequence_fill(orders, buffer, 1000), "fill");
    }
}

static void decode_ids(long count) {
    driftflake_decoded parts;
    for (long i = 0; i < count; i++) {
        require(!driftflake_decode(layout, 1541815603606036480 + i, &parts), "decode");
    }
}

static void add(long count) {
    atomic_ullong *counter = floor_counter;
    for (long i = 0; i < count; i++) atomic_fetch_add(counter, 1);
}

static void add_in_library(long count) {
    atomic_ullong *counter = floor_counter;
    for (long i = 0; i < count; i++) read_clock_and_add(counter);
}

static void add_by_handle(long count) {
    atomic_ullong *counter = floor_counter;
    for (long i = 0; i < count; i++) look_up_and_add(counter);
}

static void swap(long count) {
    for (long i = 0; i < count; i++) read_clocks_and_swap(floor_counter);
}

static void swap_in_library(long count) {
    for (long i = 0; i < count; i++) read_clocks_and_swap_in_library(floor_counter);
}

static const subject CALLS[] = {{"driftflake", take_singly},
                                {"floor", add},
                                {"floor+clock", add_in_library},
                                {"floor+handle", add_by_handle}};

static double ns_each(void (*run)(long), long count) {
    int64_t started = read_ns(CLOCK_MONOTONIC);
    run(count);
    return (double)(read_ns(CLOCK_MONOTONIC) - started) / (double)count;
}

typedef struct {
    int rounds;
    long ids_each;
    unsigned rest_us;
} race_plan;

// Rounds short enough that many of them are not preempted.
static const race_plan SPRINTS = {300, 100000, 0};

// Reports each subject's best round. They take turns, so that all meet the same noise.
static void race(const char *workload, const subject *subjects, size_t count, race_plan plan) {
    double best[COUNT(CALLS)];
    for (int round = 0; round < plan.rounds; round++) {
        if (plan.rest_us > 0) usleep(plan.rest_us);
        for (size_t i = 0; i < count; i++) {
            double time = ns_each(subjects[i].run, plan.ids_each);
            if (round == 0 || time < best[i]) best[i] = time;
        }
    }
    for (size_t i = 0; i < count; i++) report(workload, subjects[i].name, best[i], "ns");
}

static void call() {
    open_rested(UNTHROTTLED);
    race("call", CALLS, COUNT(CALLS), SPRINTS);
}

static void burst() {
    open_rested(SNOWFLAKE);
    // A million IDs borrow 244 ms, which the rest gives back.
    race("burst", CALLS, COUNT(CALLS), (race_plan){30, MILLION, 250000});
}

static void batch() {
    const size_t sizes[] = {10, 1000, MILLION};
    open_rested(UNTHROTTLED);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        char workload[32];
        batch_size = sizes[i];
        snprintf(workload, sizeof workload, "batch-%zu", batch_size);
        race(workload, &(subject){"driftflake", take_batches}, 1, (race_plan){100, MILLION, 0});
    }
}

// All rounds together use under half of one segment, so no fetch is timed.
static void sequence() {
    const char *state_dir = getenv("DRIFTFLAKE_STATE_DIR");
    char store[4096];
    require(state_dir != nullptr, "reading DRIFTFLAKE_STATE_DIR");
    snprintf(store, sizeof store, "sqlite:%s/ids.db", state_dir);
    const char *options[] = {"store",      store,      "create",     "true", "step",
                             "1000000000", "max_step", "1000000000", nullptr};
    const subject calls[] = {{"driftflake", count_singly}, {"generator", take_singly}};
    open_rested(UNTHROTTLED);
    require(!driftflake_sequence_open("orders", options, &orders), "sequence_open");
    count_singly(1);
    race("sequence-call", calls, COUNT(calls), SPRINTS);
    race("sequence-batch-1000", &(subject){"driftflake", count_in_thousands}, 1,
         (race_plan){100, MILLION, 0});
    driftflake_sequence_close(orders);
}

static void decode() {
    require(!driftflake_layout_open(nullptr, &layout), "layout_open");
    race("decode", &(subject){"driftflake", decode_ids}, 1, SPRINTS);
    driftflake_layout_close(layout);
}

// Times a call that has no peer.
#define ALONE(workload, call)                                                                      \
    do {                                                                                           \
        double best = 1e18;                                                                        \
        for (int round = 0; round < 20; round++) {                                                 \
            int64_t started = read_ns(CLOCK_MONOTONIC);                                            \
            for (int i = 0; i < 2000; i++) require(!(call), workload);                             \
            double time = (double)(read_ns(CLOCK_MONOTONIC) - started) / 2000;                     \
            if (time < best) best = time;                                                          \
        }                                                                                          \
        report(workload, "driftflake", best, "ns");                                                \
    } while (0)

static int read_status() {
    driftflake_entry *entries = nullptr;
    int status = driftflake_status(ids, &entries);
    driftflake_free_entries(entries);
    return status;
}

static void others() {
    driftflake_uuid uuid;
    driftflake_object_id object_id;
    driftflake_mask *mask;
    char text[DRIFTFLAKE_UUID_TEXT_SIZE], key[65] = {0};
    int64_t id, other;
    open_rested(UNTHROTTLED);
    require(!driftflake_layout_open(nullptr, &layout), "layout_open");
    require(!driftflake_mask_open(memset(key, 'a', 64), &mask), "mask_open");
    ALONE("try", driftflake_try_next_id(ids, &id, nullptr));
    ALONE("status", read_status());
    ALONE("format-base62", driftflake_format_id(id, "base62", text, sizeof text));
    ALONE("parse-base62", driftflake_parse_id_in(text, "base62", &other));
    ALONE("mask", driftflake_mask_id(mask, id, &other));
    ALONE("id-range", driftflake_id_range(layout, 0, INT64_MAX, nullptr, 0, &id, &other));
    ALONE("objectid", driftflake_make_object_ids(&object_id, 1));
    ALONE("uuid5", driftflake_uuid_of_name("dns", "www.example.com", 15, &uuid));
    ALONE("uuid4", driftflake_make_uuids(4, &uuid, 1));
    ALONE("uuid7", driftflake_make_uuids(7, &uuid, 1));
    ALONE("format-uuid", driftflake_format_uuid(&uuid, text, sizeof text));
    ALONE("parse-uuid", driftflake_parse_uuid(text, &uuid));
    ALONE("uuid-time", driftflake_uuid_time(&uuid, &other));
    driftflake_mask_close(mask);
    driftflake_layout_close(layout);
}

// The floor at the layout's rate: one tick's calls, and a sleep until the next.
static void add_tick_by_tick(long count) {
    int64_t due_ns = read_ns(CLOCK_MONOTONIC);
    for (long i = 0; i < count; i += IDS_A_TICK) {
        add_by_handle(IDS_A_TICK);
        due_ns += MILLION;
        struct timespec due = {due_ns / 1000000000, due_ns % 1000000000};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, nullptr);
    }
}

static void sustain(subject taker) {
    const long count = 10000L * IDS_A_TICK;
    int64_t cpu_before = read_ns(CLOCK_PROCESS_CPUTIME_ID);
    double ns = ns_each(taker.run, count);
    double cpu_ns = (double)(read_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_before) / (double)count;
    report("sustained", taker.name, 1e9 / ns, "ids/s");
    report("sustained-cpu", taker.name, cpu_ns / ns * 100, "cpu%");
}

static void sustained() {
    open_rested(SNOWFLAKE);
    // Borrowed time is no sustained rate, so the allowance is used up first.
    take_singly(5 * MILLION);
    sustain((subject){"driftflake", take_singly});
    sustain((subject){"floor+handle", add_tick_by_tick});
}

static struct {
    void (*run)(long count);
    long callers, count_each;
} crowd;

static void *run_share(void *unused) {
    crowd.run(crowd.count_each);
    return unused;
}

static void run_in_threads(long count) {
    pthread_t threads[MOST_CALLERS];
    crowd.count_each = count / crowd.callers;
    for (long i = 0; i < crowd.callers; i++) {
        require(!pthread_create(&threads[i], nullptr, run_share, nullptr), "pthread_create");
    }
    for (long i = 0; i < crowd.callers; i++) pthread_join(threads[i], nullptr);
}

static void run_in_processes(long count) {
    for (long i = 0; i < crowd.callers; i++) {
        pid_t child = fork();
        require(child >= 0, "fork");
        if (child > 0) continue;
        crowd.run(count / crowd.callers);
        _exit(0);
    }
    for (int status; wait(&status) > 0;) require(status == 0, "a child");
}

// Reports the median: the best round is the one in which the callers met least.
static void contend(const char *workload, void (*spread)(long), long callers) {
    enum { ROUNDS = 9 };
    double times[COUNT(CALLS)][ROUNDS];
    crowd.callers = callers;
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < COUNT(CALLS); i++) {
            crowd.run = CALLS[i].run;
            times[i][round] = ns_each(spread, 4 * MILLION);
        }
    }
    for (size_t i = 0; i < COUNT(CALLS); i++) {
        double median = ranked(times[i], ROUNDS, ROUNDS / 2);
        report(workload, CALLS[i].name, median, "ns");
    }
}

static void contended() {
    open_rested(UNTHROTTLED);
    contend("contended-2", run_in_threads, 2);
    contend("contended-8", run_in_threads, MOST_CALLERS);
    contend("contended-2-processes", run_in_processes, 2);
}

static void cold() {
    enum { SAMPLES = 151 };
    const subject subjects[] = {
        {"driftflake", take_singly}, {"floor", swap}, {"floor+call", swap_in_library}};
    double times[COUNT(subjects)][SAMPLES];
    open_rested(SNOWFLAKE);
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        for (size_t i = 0; i < COUNT(subjects); i++) {
            usleep(10000);
            times[i][sample] = ns_each(subjects[i].run, 1);
        }
    }
    for (size_t i = 0; i < COUNT(subjects); i++) {
        report("cold", subjects[i].name, ranked(times[i], SAMPLES, SAMPLES / 2), "ns");
    }
}

int main(int argc, char **argv) {
    const struct {
        const char *name;
        void (*measure)();
    } workloads[] = {{"call", call},     {"burst", burst},         {"batch", batch},
                     {"cold", cold},     {"contended", contended}, {"sustained", sustained},
                     {"decode", decode}, {"sequence", sequence},   {"others", others}};
    char *page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(page != MAP_FAILED, "mmap");
    // Where the real counter lies. At the start of a page it would alias the kernel's clock data,
    // and the floor would look slower than it is.
    floor_counter = (atomic_ullong *)(page + 64);
    for (size_t i = 0; i < COUNT(workloads); i++) {
        bool is_chosen = argc == 1;
        for (int arg = 1; arg < argc; arg++) is_chosen |= !strcmp(argv[arg], workloads[i].name);
        if (is_chosen) workloads[i].measure();
    }
    driftflake_close(ids);
    return 0;
}
