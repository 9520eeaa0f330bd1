/* Draws IDs on request. tests/torture/drawer.py describes the exchange. */

#include <assert.h>
#include <driftflake.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static struct driftflake_generator *generator;
static struct driftflake_sequence *sequence;

static int open_once(const char *name) {
    if (generator || sequence) {
        return 0;
    }
    return name ? driftflake_sequence_open(name, nullptr, &sequence)
                : driftflake_open(nullptr, &generator);
}

static int draw(const char *verb, int64_t *ids, size_t count) {
    if (strcmp(verb, "batch") == 0) {
        return sequence ? driftflake_sequence_fill(sequence, ids, count)
                        : driftflake_fill(generator, ids, count);
    }
    int status = 0;
    for (size_t i = 0; i < count && status == 0; i++) {
        status = sequence ? driftflake_sequence_next_id(sequence, &ids[i])
                          : driftflake_next_id(generator, &ids[i]);
    }
    return status;
}

static void reply(int status, const int64_t *ids, size_t count) {
    if (status == 0) {
        printf("ok %lld\n", (long long)time(nullptr));
        fwrite(ids, sizeof *ids, count, stdout);
    } else {
        printf("%s %s\n", driftflake_error_name(status), driftflake_last_error());
    }
    fflush(stdout);
}

int main(int argc, char **argv) {
    char verb[8];
    size_t count;
    while (scanf("%7s %zu", verb, &count) == 2) {
        int64_t *ids = calloc(count, sizeof *ids);
        assert(ids);
        int status = open_once(argc > 1 ? argv[1] : nullptr);
        if (status != 0 || strcmp(verb, "fork") != 0) {
            reply(status != 0 ? status : draw(verb, ids, count), ids, count);
        } else if (fork() == 0) {
            reply(draw(verb, ids, count), ids, count);
            _exit(EXIT_SUCCESS);
        } else if (wait(&status) < 0 || status != 0) {
            return EXIT_FAILURE;
        }
        free(ids);
    }
    driftflake_close(generator);
    driftflake_sequence_close(sequence);
    return EXIT_SUCCESS;
}
