/* SPDX-License-Identifier: 0BSD */
/* Joins the probe to the 0x88 board of H. G. Muller's Micro-Max. */
#ifndef TABIYA_MICROMAX_H
#define TABIYA_MICROMAX_H

#include "tabiya_probe.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A square as Micro-Max numbers it: a8 = 0, h1 = 0x77. */
#define TABIYA_MICROMAX_SQUARE(square) ((7 - ((square) >> 3)) * 16 + ((square) & 7))

/* `board` is Micro-Max's `b`, an array of bytes, and `skipped` its `O`. Black is to move when `k` is 8 in
 * the console version, but when `Side` is 16 in the WinBoard version, and when `current_side` is 16
 * in mcu-max. */
void tabiya_micromax_position(tabiya_position *position, const void *board, int black_to_move,
                              int skipped);

/* Call this once a new game is set up, with just the arguments that you give the probe. Returns 0
 * if they mean the initial position. Otherwise 3: the side to move is reversed; or 4: the board is
 * another, or is laid out otherwise than Micro-Max's. */
int tabiya_micromax_self_test(const void *board, int black_to_move, int skipped);

/* Returns 1 and sets the squares for Micro-Max's `K` and `L`, or returns 0 out of the book.
 * The move is legal. Under-promotions are passed over, since Micro-Max would make a queen. */
int tabiya_micromax_probe(const void *board, int black_to_move, int skipped, uint32_t random,
                          int *from, int *to);

/* The same, in a book that has a name. */
int tabiya_micromax_probe_book(const tabiya_book *book, const void *board, int black_to_move,
                               int skipped, uint32_t random, int *from, int *to);

/* The same with tabiya_choose's `book` and `memory`. Unless `text` is null, the move is also written
 * there in five bytes, such as "e7e5". Give it `c` in a port that reads its reply from there, since
 * Micro-Max fills `c` only when it searches. */
int tabiya_micromax_choose(const tabiya_book *book, tabiya_memory *memory, const void *board,
                           int black_to_move, int skipped, uint32_t random, int *from, int *to, char *text);

#ifdef __cplusplus
}
#endif

#endif
