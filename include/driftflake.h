/*
 * driftflake for C23: fast 64-bit, time-ordered IDs that never repeat.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * A function that returns int returns DRIFTFLAKE_OK (0) or a driftflake_error, and then
 * driftflake_last_error() has the message. Results are written only on success, unless a function
 * says otherwise. Strings are UTF-8 and end with NUL. Each pointer is NULL, which is refused where
 * a value is needed, or is valid for the length of the call. A result must not overlap another
 * argument, unless a function allows it. All functions are thread-safe, and none may be called
 * from a signal handler. None is a cancellation point.
 *
 * Made by cbindgen from ffi-c/. To change it, edit that and run ffi-c/write-header.
 */

#ifndef DRIFTFLAKE_H
#define DRIFTFLAKE_H

#include <stddef.h>
#include <stdint.h>

// The status of a call that succeeded. Any other is a `driftflake_error`.
#define DRIFTFLAKE_OK 0

// Room for an ID's text in any form, and its NUL.
#define DRIFTFLAKE_ID_TEXT_SIZE 20

// Room for a UUID's text and its NUL.
#define DRIFTFLAKE_UUID_TEXT_SIZE 37

// Room for an ObjectId's text and its NUL.
#define DRIFTFLAKE_OBJECT_ID_TEXT_SIZE 25



// What an entry holds.
typedef enum driftflake_type {
    // There is nothing to report.
    DRIFTFLAKE_TYPE_ABSENT = 0,
    // `integer` is 0 or 1.
    DRIFTFLAKE_TYPE_BOOLEAN = 1,
    // `integer` is the value.
    DRIFTFLAKE_TYPE_INTEGER = 2,
    // `text` is the value.
    DRIFTFLAKE_TYPE_TEXT = 3,
} driftflake_type;

// The kinds of failure. Their numbers and names never change.
typedef enum driftflake_error {
    // An option is missing, unknown or has a value that cannot work.
    DRIFTFLAKE_ERROR_INVALID_OPTION = 1,
    // A value to decode is not an ID of the layout.
    DRIFTFLAKE_ERROR_INVALID_ID = 2,
    // Another argument is wrong, such as a batch that is too large.
    DRIFTFLAKE_ERROR_INVALID_ARGUMENT = 3,
    // No ID became available within `timeout`.
    DRIFTFLAKE_ERROR_TIMEOUT = 4,
    // The layout has no ticks left.
    DRIFTFLAKE_ERROR_LAYOUT_ENDED = 5,
    // The state file cannot be used.
    DRIFTFLAKE_ERROR_STATE = 6,
    // The worker number is in use with another state directory, or held by another lease.
    DRIFTFLAKE_ERROR_WORKER_IN_USE = 7,
    // The generator or sequence was closed.
    DRIFTFLAKE_ERROR_CLOSED = 8,
    // The caller gave up a wait.
    DRIFTFLAKE_ERROR_INTERRUPTED = 9,
    // A bug in driftflake.
    DRIFTFLAKE_ERROR_INTERNAL = 10,
    // The store cannot be reached, or failed.
    DRIFTFLAKE_ERROR_STORE = 11,
    // Every worker number that may be leased is held.
    DRIFTFLAKE_ERROR_POOL_FULL = 12,
    // The sequence does not exist in the store.
    DRIFTFLAKE_ERROR_NO_SEQUENCE = 13,
    // The sequence's counter went back, or may have, so it has stopped.
    DRIFTFLAKE_ERROR_SEQUENCE_SET_BACK = 14,
    // The sequence has reached the largest ID.
    DRIFTFLAKE_ERROR_SEQUENCE_ENDED = 15,
    // A backfill has more rows for one tick than the tick has IDs.
    DRIFTFLAKE_ERROR_TICK_FULL = 16,
} driftflake_error;

// Gives IDs that decode to times in the past. Threads can share it.
typedef struct driftflake_backfill driftflake_backfill;

// Makes IDs for one worker number. Threads and forked children can share it.
typedef struct driftflake_generator driftflake_generator;

// The fields, epoch and tick of a kind of ID. Threads can share it.
typedef struct driftflake_layout driftflake_layout;

// Maps each ID to another number and back, so that public IDs show neither time nor volume. A
// masked ID is not a secret token. Threads can share it.
typedef struct driftflake_mask driftflake_mask;

// Counts 1, 2, 3 under a name in a store. Threads and forked children can share it.
typedef struct driftflake_sequence driftflake_sequence;

// One named value. An array of these ends with an entry whose name is NULL.
typedef struct driftflake_entry {
    // The entry's stable name.
    const char *name;
    // The value as text, whatever its type.
    const char *text;
    // The value of a boolean or an integer, and otherwise 0.
    int64_t integer;
    // What the entry holds.
    enum driftflake_type type;
} driftflake_entry;

// The parts that every ID has.
typedef struct driftflake_decoded {
    // The start of the ID's tick, in Unix milliseconds.
    int64_t timestamp_ms;
    // The worker number, which is 0 in a layout with no worker field.
    int64_t worker;
    // The ID's place within its tick.
    int64_t sequence;
} driftflake_decoded;

// The value of one field, such as {"worker", 7}.
typedef struct driftflake_field {
    // The field's name in the layout.
    const char *name;
    // Its value.
    uint64_t value;
} driftflake_field;

// Receives a warning, on the thread that is opening a generator. It must not throw or `longjmp`.
typedef void (*driftflake_warning_handler)(const char *message);

// A UUID, in network byte order.
typedef struct driftflake_uuid {
    // Version 7 UUIDs sort by these, as memcmp does.
    uint8_t bytes[16];
} driftflake_uuid;

// A MongoDB ObjectId.
typedef struct driftflake_object_id {
    // As BSON stores them.
    uint8_t bytes[12];
} driftflake_object_id;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.1.0".
const char *driftflake_version(void);

// Opens a backfill from the options that `driftflake_open` takes, and sets its worker number aside
// for good. It refuses a number that a generator has had.
[[nodiscard]]
int driftflake_backfill_open(const char *const *options,
                             struct driftflake_backfill **backfill);

// Gives an ID for each of `count` times, which are Unix milliseconds in any order. The two arrays
// may be the same. Each call syncs a file, so pass many times at once.
[[nodiscard]]
int driftflake_backfill_ids(struct driftflake_backfill *backfill,
                            const int64_t *times_ms,
                            int64_t *ids,
                            size_t count);

// Releases a backfill. Closing twice, or closing NULL, does nothing.
void driftflake_backfill_close(struct driftflake_backfill *backfill);

// The entry of that name, or NULL if there is none.
const struct driftflake_entry *driftflake_find_entry(const struct driftflake_entry *entries,
                                                     const char *name);

// Releases an array of entries with its strings, once, as `free` would. NULL is ignored.
void driftflake_free_entries(struct driftflake_entry *entries);

// The message of this thread's last failed call, or "" if none has failed. It is valid until the
// thread's next failure or its end.
const char *driftflake_last_error(void);

// The stable name of a status, such as "invalid_option". It is "ok" for 0, and "unknown" for a
// number that is no status. The string lasts as long as the process.
const char *driftflake_error_name(int status);

// Whether a call that failed with this status can succeed later.
bool driftflake_error_is_retryable(int status);

// Opens a generator. `options` holds a name and a value for each option, then NULL:
//
//     const char *options[] = {"worker", "1", NULL};
//
// `DRIFTFLAKE_<OPTION>` in the environment fills in what is left out, so `options` may be NULL.
// With the option "store", it waits for the store to lease a worker number.
[[nodiscard]]
int driftflake_open(const char *const *options,
                    struct driftflake_generator **generator);

// Opens a generator FOR TESTS ONLY, which gives the same IDs on every run. It reads no clock, file
// or environment variable, and `worker` is 0 unless it is set.
[[nodiscard]]
int driftflake_open_repeatable(const char *const *options,
                               struct driftflake_generator **generator);

// Gives an ID greater than all that its counter gave before. It sleeps only when a burst has
// borrowed all of `max_drift`, and no longer than `timeout`.
[[nodiscard]] int driftflake_next_id(struct driftflake_generator *generator, int64_t *id);

// Gives an ID as `driftflake_next_id` does, but never sleeps. If there is none yet, it returns
// `DRIFTFLAKE_ERROR_TIMEOUT` at once and sets `*retry_after_us`, unless that pointer is NULL.
[[nodiscard]]
int driftflake_try_next_id(struct driftflake_generator *generator,
                           int64_t *id,
                           int64_t *retry_after_us);

// Fills `buffer` with `count` IDs in rising order. What exceeds the allowance comes at the
// layout's rate. After a failure the buffer may be partly filled.
[[nodiscard]]
int driftflake_fill(struct driftflake_generator *generator,
                    int64_t *buffer,
                    size_t count);

// Fails if a fill would refuse `count` as too many. Ask before allocating for a count that comes
// from outside.
[[nodiscard]] int driftflake_check_batch(size_t count);

// Reports the generator's health: "worker", "ready", "lead_ms", "waits", "rollbacks", "end_time"
// and more; with a store, also "lease_number", "lease_left_ms" and "store_error". Later versions
// add entries. Release them with `driftflake_free_entries`.
[[nodiscard]]
int driftflake_status(struct driftflake_generator *generator,
                      struct driftflake_entry **entries);

// Closes a generator and releases it. Calls in progress on other threads finish or fail, and later
// ones return `DRIFTFLAKE_ERROR_CLOSED`. Closing twice, or closing NULL, does nothing.
void driftflake_close(struct driftflake_generator *generator);

// Opens a layout from the options that `driftflake_open` takes. It needs no worker and touches no
// file.
[[nodiscard]]
int driftflake_layout_open(const char *const *options,
                           struct driftflake_layout **layout);

// Opens the layout of a generator. It outlasts the generator, and is closed separately.
[[nodiscard]]
int driftflake_layout_of(struct driftflake_generator *generator,
                         struct driftflake_layout **layout);

// Releases a layout. Closing twice, or closing NULL, does nothing.
void driftflake_layout_close(struct driftflake_layout *layout);

// Reads a decimal ID. Space around it is ignored. Text that has lost digits, such as
// "1.54182E+18", is refused.
[[nodiscard]] int driftflake_parse_id(const char *text, int64_t *id);

// Takes an ID apart.
[[nodiscard]]
int driftflake_decode(const struct driftflake_layout *layout,
                      int64_t id,
                      struct driftflake_decoded *decoded);

// Reads one field of an ID that is neither time nor sequence, such as "datacenter".
[[nodiscard]]
int driftflake_decode_field(const struct driftflake_layout *layout,
                            int64_t id,
                            const char *name,
                            int64_t *value);

// Lists all parts of an ID: "id", "timestamp_ms", "time" (RFC 3339), "sequence", then each other
// field under its own name. Release them with `driftflake_free_entries`.
[[nodiscard]]
int driftflake_describe(const struct driftflake_layout *layout,
                        int64_t id,
                        struct driftflake_entry **entries);

// Gives the lowest and highest ID of the ticks from `from_ms` to `to_ms`, for a range query. Times
// are Unix milliseconds, and all ends are included. `above` holds the `above_count` fields that
// lie above the time, such as Seata's worker; for most layouts pass NULL and 0.
[[nodiscard]]
int driftflake_id_range(const struct driftflake_layout *layout,
                        int64_t from_ms,
                        int64_t to_ms,
                        const struct driftflake_field *above,
                        size_t above_count,
                        int64_t *lowest,
                        int64_t *highest);

// Writes an ID to the `size` bytes at `text`. `form` is "base32", "base62", "hex" or "decimal". The
// first three have a fixed width, and sort as the IDs do.
[[nodiscard]] int driftflake_format_id(int64_t id, const char *form, char *text, size_t size);

// Reads an ID that is written in a form.
[[nodiscard]] int driftflake_parse_id_in(const char *text, const char *form, int64_t *id);

// Opens the mask of a key, which is 64 hex digits.
[[nodiscard]] int driftflake_mask_open(const char *key, struct driftflake_mask **mask);

// Gives the number that stands for an ID in public.
[[nodiscard]]
int driftflake_mask_id(const struct driftflake_mask *mask,
                       int64_t id,
                       int64_t *masked);

// Gives the ID that a number stands for.
[[nodiscard]]
int driftflake_unmask_id(const struct driftflake_mask *mask,
                         int64_t masked,
                         int64_t *id);

// Releases a mask. Closing twice, or closing NULL, does nothing.
void driftflake_mask_close(struct driftflake_mask *mask);

// Opens the sequence of that name, and waits for its store. `options` is a list like that of
// `driftflake_open`:
//
//     const char *options[] = {"store", "sqlite:ids.db", "create", "true", NULL};
[[nodiscard]]
int driftflake_sequence_open(const char *name,
                             const char *const *options,
                             struct driftflake_sequence **sequence);

// Gives the next ID. It waits for the store only if no segment is in hand, or in strict mode.
[[nodiscard]] int driftflake_sequence_next_id(struct driftflake_sequence *sequence, int64_t *id);

// Gives an ID from memory. If there is none, it starts a fetch, returns `DRIFTFLAKE_ERROR_TIMEOUT`
// and sets `*retry_after_us`, unless that pointer is NULL. In strict mode it visits the store, once.
[[nodiscard]]
int driftflake_sequence_try_next_id(struct driftflake_sequence *sequence,
                                    int64_t *id,
                                    int64_t *retry_after_us);

// Fills `buffer` with `count` IDs in rising order. After a failure it may be partly filled.
[[nodiscard]]
int driftflake_sequence_fill(struct driftflake_sequence *sequence,
                             int64_t *buffer,
                             size_t count);

// Reports the sequence's health: "name", "ready", "buffered", "step", "waits", "store_error" and
// more. Later versions add entries. Release them with `driftflake_free_entries`.
[[nodiscard]]
int driftflake_sequence_status(struct driftflake_sequence *sequence,
                               struct driftflake_entry **entries);

// Closes a sequence as `driftflake_close` does a generator. The IDs in hand are skipped.
void driftflake_sequence_close(struct driftflake_sequence *sequence);

// Sends the process's warnings, such as that a layout ends soon, to `handler`. By default, and
// after NULL, they go to standard error.
void driftflake_set_warning_handler(driftflake_warning_handler handler);

// Makes `count` UUIDs of version 7 (time-ordered, and rising within a process), 4 (random) or 1
// (the time and a random node).
[[nodiscard]] int driftflake_make_uuids(int version, struct driftflake_uuid *ids, size_t count);

// Makes the version 5 UUID of the `length` bytes at `name`. `space` is "dns", "url", "oid", "x500",
// or the text of a UUID.
[[nodiscard]]
int driftflake_uuid_of_name(const char *space,
                            const void *name,
                            size_t length,
                            struct driftflake_uuid *uuid);

// Reads a UUID in either letter case: with hyphens, without, in braces or as a URN.
[[nodiscard]] int driftflake_parse_uuid(const char *text, struct driftflake_uuid *uuid);

// Writes a UUID to the `size` bytes at `text`. It needs `DRIFTFLAKE_UUID_TEXT_SIZE`.
[[nodiscard]]
int driftflake_format_uuid(const struct driftflake_uuid *uuid,
                           char *text,
                           size_t size);

// Gives the time in a UUID of version 7, 6 or 1, in Unix milliseconds.
[[nodiscard]] int driftflake_uuid_time(const struct driftflake_uuid *uuid, int64_t *timestamp_ms);

// Makes `count` ObjectIds.
[[nodiscard]] int driftflake_make_object_ids(struct driftflake_object_id *ids, size_t count);

// Reads an ObjectId's 24 hex digits, in either letter case.
[[nodiscard]] int driftflake_parse_object_id(const char *text, struct driftflake_object_id *id);

// Writes an ObjectId to the `size` bytes at `text`. It needs `DRIFTFLAKE_OBJECT_ID_TEXT_SIZE`.
[[nodiscard]]
int driftflake_format_object_id(const struct driftflake_object_id *id,
                                char *text,
                                size_t size);

// Gives the second in which an ObjectId was made, in Unix milliseconds.
[[nodiscard]]
int driftflake_object_id_time(const struct driftflake_object_id *id,
                              int64_t *timestamp_ms);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* DRIFTFLAKE_H */
