/* Prints as many IDs as its argument says. The environment gives the options. */

#include <driftflake.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int status) {
    if (status != 0) {
        fprintf(stderr, "%s\n", driftflake_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv) {
    const char *options[] = {nullptr};
    driftflake_generator *ids;
    check(driftflake_open(options, &ids));
    for (long left = argc > 1 ? atol(argv[1]) : 1; left > 0; left--) {
        int64_t id;
        check(driftflake_next_id(ids, &id));
        printf("%" PRId64 "\n", id);
    }
    driftflake_close(ids);
    return EXIT_SUCCESS;
}
