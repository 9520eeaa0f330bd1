// Makes IDs, takes one apart, and reports the generator's health.
//
//     cc main.c $(pkg-config --cflags --libs driftflake)

#include <inttypes.h>
#include <stdio.h>

#include <driftflake.h>

static int show_ids(driftflake_generator *ids, const driftflake_layout *layout) {
    int64_t id, batch[3];
    int status = driftflake_next_id(ids, &id);
    if (status != DRIFTFLAKE_OK) return status;

    driftflake_decoded parts;
    status = driftflake_decode(layout, id, &parts);
    if (status != DRIFTFLAKE_OK) return status;
    printf("%" PRId64 " was made by worker %" PRId64 " at Unix millisecond %" PRId64 "\n", id,
           parts.worker, parts.timestamp_ms);

    status = driftflake_fill(ids, batch, 3);
    if (status != DRIFTFLAKE_OK) return status;
    for (size_t i = 0; i < 3; i++) printf("%" PRId64 "\n", batch[i]);
    return DRIFTFLAKE_OK;
}

static int show_health(driftflake_generator *ids) {
    driftflake_entry *entries;
    int status = driftflake_status(ids, &entries);
    if (status != DRIFTFLAKE_OK) return status;
    for (const driftflake_entry *entry = entries; entry->name != nullptr; entry++) {
        printf("%s: %s\n", entry->name, entry->text);
    }
    driftflake_free_entries(entries);
    return DRIFTFLAKE_OK;
}

int main() {
    // A fixed worker number is for one machine.
    const char *options[] = {"worker", "1", nullptr};
    driftflake_generator *ids = nullptr;
    driftflake_layout *layout = nullptr;

    int status = driftflake_open(options, &ids);
    if (status == DRIFTFLAKE_OK) status = driftflake_layout_of(ids, &layout);
    if (status == DRIFTFLAKE_OK) status = show_ids(ids, layout);
    if (status == DRIFTFLAKE_OK) status = show_health(ids);
    if (status != DRIFTFLAKE_OK) {
        fprintf(stderr, "%s: %s\n", driftflake_error_name(status), driftflake_last_error());
    }

    driftflake_layout_close(layout);
    driftflake_close(ids);
    return status;
}
