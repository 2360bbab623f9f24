/* SPDX-License-Identifier: 0BSD */
/* Looks positions up in an opening book, in place in flash. C99, with no heap, no libc and no
 * state of its own. */
#ifndef TABIYA_PROBE_H
#define TABIYA_PROBE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
	TABIYA_EMPTY,
	TABIYA_PAWN,
	TABIYA_KNIGHT,
	TABIYA_BISHOP,
	TABIYA_ROOK,
	TABIYA_QUEEN,
	TABIYA_KING,
	TABIYA_BLACK = 8 /* added to a piece */
};

enum {
	TABIYA_WHITE_SHORT = 1,
	TABIYA_WHITE_LONG = 2,
	TABIYA_BLACK_SHORT = 4,
	TABIYA_BLACK_LONG = 8
};

/* Squares are a1 = 0, b1 = 1, ... h8 = 63, whatever the key scheme. */
typedef struct {
	uint8_t board[64];
	uint8_t black_to_move; /* 0 or 1 */
	uint8_t castling;      /* the sum of the rights that are left */
	uint8_t en_passant;    /* the square that a pawn has just passed over, or else 0 */
} tabiya_position;

#define TABIYA_NO_MOVE 0
#define TABIYA_FROM(move) ((move) >> 6 & 63)
#define TABIYA_TO(move) ((move) & 63)
/* TABIYA_EMPTY, or TABIYA_KNIGHT to TABIYA_QUEEN. */
#define TABIYA_PROMOTION(move) ((move) >> 12 ? ((move) >> 12) + 1 : 0)

/* Returns non-zero if the move is legal. A position outside the book can have the key of one in
 * it, and this is the guard against playing that position's move. */
typedef int (*tabiya_legal)(uint16_t move, void *context);

/* A book move, or TABIYA_NO_MOVE. Castling comes as the king's two steps, e8g8, however the book
 * spells it. Among several moves, `random` picks by weight, and 0 picks the heaviest. `legal` may
 * be null; then it is only checked that the mover owns the piece, and not its target. */
uint16_t tabiya_probe(const tabiya_position *position, uint32_t random, tabiya_legal legal,
                      void *context);

uint32_t tabiya_key(const tabiya_position *position);

typedef struct {
	uint16_t move; /* as the book spells it */
	uint16_t weight;
} tabiya_entry;

/* Copies up to `room` of the entries under `key`, the heaviest first, and returns their number. */
unsigned tabiya_find(uint32_t key, tabiya_entry *found, unsigned room);

/* One of several books in a firmware. `tabiya build --name easy` defines tabiya_book_easy. */
typedef struct tabiya_book {
	unsigned (*find)(const struct tabiya_book *book, uint32_t key, tabiya_entry *found, unsigned room);
	const void *data;
	int rows;
} tabiya_book;

/* As tabiya_probe, in a book that has a name. */
uint16_t tabiya_probe_book(const tabiya_book *book, const tabiya_position *position, uint32_t random,
                           tabiya_legal legal, void *context);

/* The low 32 bits of one of the table's 781 values. tabiya_table.c defines it, unless you do. */
uint32_t tabiya_zobrist(unsigned index);

/* Returns 0 if `key` (tabiya_key, or a wrapper of the firmware's own function) and tabiya_zobrist
 * agree with the book. Otherwise 1: the table is another; or 2: the keys come out differently. */
int tabiya_self_test(uint32_t (*key)(const tabiya_position *));

#ifdef __cplusplus
}
#endif

#endif
