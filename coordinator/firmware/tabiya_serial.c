/* SPDX-License-Identifier: 0BSD */
#include "tabiya_serial.h"

/* What follows `start` in `line`, or a null pointer if the line begins otherwise. */
static const char *after(const char *line, const char *start) {
    while (*start)
        if (*line++ != *start++) return 0;
    return line;
}

static long number(const char *digits) {
    long value = 0;
    for (; digits && *digits >= '0' && *digits <= '9'; digits++)
        value = value < 200000000L ? value * 10 + (*digits - '0') : 2000000000L;
    return value;
}

static int is_square(const char *text) {
    return text[0] >= 'a' && text[0] <= 'h' && text[1] >= '1' && text[1] <= '8';
}

static void answer(const tabiya_serial *device, const char *line) {
    char move[6] = {0};
    if (after(line, "tabiya")) {
        device->write("device ");
        device->write(device->name);
    } else if (after(line, "new")) {
        device->new_game();
        device->write("ok");
    } else if (is_square(line) && is_square(line + 2)) {
        device->write(device->play(line) ? "ok" : "illegal");
    } else if (after(line, "go ")) {
        int depth = (int)number(after(line, "go depth "));
        int has_moved = device->think(depth, number(after(line, "go nodes ")), move);
        device->write(has_moved ? "move " : "resign");
        if (has_moved) device->write(move);
    } else {
        return;
    }
    device->write("\n");
}

void tabiya_serial_read(const tabiya_serial *device, int byte) {
    static char line[24];
    static unsigned char length;
    if (byte == '\n' || byte == '\r') {
        line[length] = 0;
        length = 0;
        answer(device, line);
    } else if (byte > 0 && length < sizeof line - 1) {
        line[length++] = (char)byte;
    }
}
