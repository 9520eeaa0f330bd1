/* A board for the firmware example that runs on a PC. Usage: board FLASH_FILE WORKER COUNT */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { HALTED = 3 };

void firmware_run(uint64_t worker, uint64_t count);

static const char *flash_path;
static int64_t uptime_us;

void board_halt() { exit(HALTED); }

/* A timer that counts from power-on. Each reading costs a microsecond. */
int64_t board_uptime_us() { return ++uptime_us; }

void board_sleep_us(int64_t time_us) { uptime_us += time_us; }

int64_t board_load_mark() {
    int64_t mark_us = 0;
    FILE *flash = fopen(flash_path, "rb");
    if (flash && (fread(&mark_us, sizeof mark_us, 1, flash) != 1 || fclose(flash) != 0)) {
        board_halt();
    }
    return mark_us;
}

void board_save_mark(int64_t mark_us) {
    FILE *flash = fopen(flash_path, "wb");
    if (!flash || fwrite(&mark_us, sizeof mark_us, 1, flash) != 1 || fclose(flash) != 0) {
        board_halt();
    }
}

void board_send_id(int64_t id) { printf("%" PRId64 "\n", id); }

/* The prebuilt core library of a PC names this symbol. Nothing unwinds, so it is never called. */
void rust_eh_personality() { board_halt(); }

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("usage: board FLASH_FILE WORKER COUNT\n", stderr);
        return EXIT_FAILURE;
    }
    flash_path = argv[1];
    firmware_run(strtoull(argv[2], nullptr, 10), strtoull(argv[3], nullptr, 10));
    return EXIT_SUCCESS;
}
