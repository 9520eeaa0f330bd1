// Usage: fork [STORE]
// Takes IDs, then forks four children and a grandchild. No ID may repeat among the six processes.
// With a store they come from a sequence, which has half a segment left at the fork.

#define _DEFAULT_SOURCE

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "require.h"

enum { CHILDREN = 4, GRANDCHILD = 5, PROCESSES = 6 };
enum { BEFORE = 50000, EACH = 200000, ALL = BEFORE + PROCESSES * EACH };

static driftflake_generator *ids;
static driftflake_sequence *orders;
static int64_t *taken;

static int ascending(const void *a, const void *b) {
    const int64_t *first = a, *second = b;
    return (*first > *second) - (*first < *second);
}

static void draw(int64_t *share, int count, int64_t last) {
    for (int i = 0; i < count; last = share[i++]) {
        require(!(orders ? driftflake_sequence_next_id(orders, &share[i])
                         : driftflake_next_id(ids, &share[i])),
                "next_id");
        require(share[i] > last, "IDs rise");
    }
}

static void draw_and_wait(int process) {
    draw(taken + BEFORE + process * EACH, EACH, taken[BEFORE - 1]);
    driftflake_sequence_close(orders);
    driftflake_close(ids);
    for (int status; wait(&status) > 0;) require(status == 0, "a child succeeds");
}

static void start(int process) {
    pid_t child = fork();
    require(child >= 0, "fork");
    if (child > 0) return;
    if (process == 1) start(GRANDCHILD);
    draw_and_wait(process);
    exit(0);
}

int main(int argc, char **argv) {
    taken = mmap(nullptr, ALL * sizeof *taken, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
                 -1, 0);
    require(taken != MAP_FAILED, "mmap");
    if (argc > 1) {
        const char *options[] = {"store", argv[1], "create", "true", "step", "100000", nullptr};
        require(!driftflake_sequence_open("orders", options, &orders), "open");
    } else {
        const char *options[] = {"worker", "1", nullptr};
        require(!driftflake_open(options, &ids), "open");
    }
    draw(taken, BEFORE, 0);

    for (int child = 1; child <= CHILDREN; child++) start(child);
    draw_and_wait(0);
    require(!orders || taken[2 * BEFORE - 1] == 2 * BEFORE, "the parent keeps its segment");

    qsort(taken, ALL, sizeof *taken, ascending);
    require(taken[0] > 0, "every process took its share");
    for (int i = 1; i < ALL; i++) require(taken[i] != taken[i - 1], "IDs are distinct");
    printf("%d distinct IDs from %d processes\n", ALL, PROCESSES);
    return 0;
}
