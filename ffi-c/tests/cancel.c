// Cancels threads that are inside the library. Each must finish its call, and end at its own next
// cancellation point.

#define _DEFAULT_SOURCE

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "require.h"

// Two IDs a millisecond, so the batch would take over eight minutes.
enum { BATCH = 1000000 };
static const char *const SLOW[] = {"worker", "1", "sequence_bits", "1", nullptr};

static driftflake_generator *ids;
static bool has_finished;

static void *wait_for_batch(void *unused) {
    static int64_t buffer[BATCH];
    has_finished = driftflake_fill(ids, buffer, BATCH) == DRIFTFLAKE_ERROR_CLOSED;
    pthread_testcancel();
    return unused;
}

static int64_t count_waits() {
    driftflake_entry *entries;
    require(!driftflake_status(ids, &entries), "status");
    int64_t waits = driftflake_find_entry(entries, "waits")->integer;
    driftflake_free_entries(entries);
    return waits;
}

static void *open_and_close_while_cancelled(void *unused) {
    int64_t id;
    pthread_cancel(pthread_self());
    require(!driftflake_open(SLOW, &ids) && !driftflake_next_id(ids, &id), "open and next_id");
    driftflake_close(ids);
    has_finished = true;
    pthread_testcancel();
    return unused;
}

// A thread's first UUID asks the system for random bytes.
static void *make_uuid_while_cancelled(void *unused) {
    driftflake_uuid uuid;
    pthread_cancel(pthread_self());
    has_finished = !driftflake_make_uuids(7, &uuid, 1);
    pthread_testcancel();
    return unused;
}

static sem_t has_drawn, is_closed;

// Its end releases the generator, and so closes a file.
static void *return_while_cancelled(void *unused) {
    int64_t id;
    require(!driftflake_next_id(ids, &id), "next_id");
    sem_post(&has_drawn);
    sem_wait(&is_closed);
    pthread_cancel(pthread_self());
    return unused;
}

static pthread_t start(void *(*run)(void *)) {
    pthread_t thread;
    has_finished = false;
    require(!pthread_create(&thread, nullptr, run, nullptr), "pthread_create");
    return thread;
}

static bool ends_cancelled(pthread_t thread) {
    void *result;
    require(!pthread_join(thread, &result), "pthread_join");
    return result == PTHREAD_CANCELED;
}

int main() {
    require(!driftflake_open(SLOW, &ids), "open");
    const int64_t waits = count_waits();
    pthread_t thread = start(wait_for_batch);
    while (count_waits() == waits) usleep(1000);
    pthread_cancel(thread);
    usleep(100000);
    driftflake_close(ids);
    require(ends_cancelled(thread) && has_finished, "a wait is finished first");

    thread = start(open_and_close_while_cancelled);
    require(ends_cancelled(thread) && has_finished, "opening and closing are finished first");

    thread = start(make_uuid_while_cancelled);
    require(ends_cancelled(thread) && has_finished, "a first UUID is finished first");

    require(!sem_init(&has_drawn, 0, 0) && !sem_init(&is_closed, 0, 0), "sem_init");
    require(!driftflake_open(SLOW, &ids), "open");
    thread = start(return_while_cancelled);
    sem_wait(&has_drawn);
    driftflake_close(ids);
    sem_post(&is_closed);
    require(!ends_cancelled(thread), "a thread that returns is not cancelled");
    puts("cancelled threads finish their calls");
    return 0;
}
