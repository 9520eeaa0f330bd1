// Usage: beside_sqlite STORE
// Keeps a sequence's IDs in a database of the system's SQLite, while the library uses its own copy.

#include <string.h>

#include <sqlite3.h>

#include "require.h"

int main(int argc, char **argv) {
    require(argc == 2, "a store is given");
    require(!strcmp(sqlite3_sourceid(), SQLITE_SOURCE_ID), "the program has the system's SQLite");

    const char *options[] = {"store", argv[1], "create", "true", "strict", "true", nullptr};
    driftflake_sequence *orders;
    int64_t id;
    require(!driftflake_sequence_open("orders", options, &orders), "open");
    require(!driftflake_sequence_next_id(orders, &id), "next_id");
    require(sqlite3_memory_used() == 0, "the library has another SQLite");

    sqlite3 *database;
    require(!sqlite3_open(":memory:", &database), "sqlite3_open");
    require(!sqlite3_exec(database, "CREATE TABLE orders (id INTEGER PRIMARY KEY)", 0, 0, 0),
            "create");
    for (int64_t expected = 2; expected <= 10; expected++) {
        require(!driftflake_sequence_next_id(orders, &id), "next_id");
        char *insert = sqlite3_mprintf("INSERT INTO orders VALUES (%lld)", (long long)id);
        require(!sqlite3_exec(database, insert, 0, 0, 0), "insert");
        require(sqlite3_last_insert_rowid(database) == expected, "IDs are dense");
        sqlite3_free(insert);
    }
    sqlite3_close(database);
    driftflake_sequence_close(orders);
    printf("beside SQLite %s\n", sqlite3_libversion());
    return 0;
}
