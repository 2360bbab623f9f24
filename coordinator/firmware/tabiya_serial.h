/* SPDX-License-Identifier: 0BSD */
/* Lets Tabiya play against your firmware over a serial port, in its plain protocol. */
#ifndef TABIYA_SERIAL_H
#define TABIYA_SERIAL_H

#ifdef __cplusplus
extern "C" {
#endif

/* A name with the time of its build. Tabiya uses a board's stored games only for the same build. */
#define TABIYA_SERIAL_NAME(name) name "; " __DATE__ " " __TIME__

/* Moves are text, such as "e2e4", "e1g1" for castling, and "e7e8q". */
typedef struct {
    const char *name;
    /* Sets up the initial position. */
    void (*new_game)(void);
    /* Makes a move for the side whose turn it is. Returns 0 if it is illegal. */
    int (*play)(const char *move);
    /* Chooses a move for the side whose turn it is, makes it, and writes up to 5 letters to `move`.
     * Returns 0 to resign. One of `depth` and `nodes` is a limit that it may ignore, and the other 0. */
    int (*think)(int depth, long nodes, char *move);
    /* Sends text to the port. */
    void (*write)(const char *text);
} tabiya_serial;

/* Call this with each byte that comes from the port. Lines that are not Tabiya's get no answer. */
void tabiya_serial_read(const tabiya_serial *device, int byte);

#ifdef __cplusplus
}
#endif

#endif
