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

/* Returns 0 to pass over a legal move, such as an under-promotion that the engine cannot make. */
typedef int (*tabiya_legal)(uint16_t move, void *context);

/* A legal book move, or TABIYA_NO_MOVE. Castling comes as the king's two steps, e8g8, however the
 * book spells it. Among several moves, `random` picks by weight, and 0 picks the heaviest. `legal`
 * may be null. */
uint16_t tabiya_probe(const tabiya_position *position, uint32_t random, tabiya_legal legal,
                      void *context);

uint32_t tabiya_key(const tabiya_position *position);

/* Whether the rules allow a move, which is spelt as tabiya_probe spells it. */
int tabiya_is_legal(const tabiya_position *position, uint16_t move);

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

/* What the device has learnt from its losses, in 64 bytes. Any content is safe: zeros, an erased
 * EEPROM, or the memory of another book. */
typedef struct {
	uint16_t avoided[24]; /* tags of book moves and of lost games, the newest first */
	uint16_t trail[5];    /* tags of this game's last book moves, played or avoided */
	uint16_t game, moves, choices;
} tabiya_memory;

/* As tabiya_probe, but it stays out of the games that were lost. Call it at each of the device's
 * moves, also out of the book. `book` is null for the book with no name, and `memory` may be null. */
uint16_t tabiya_choose(const tabiya_book *book, tabiya_memory *memory, const tabiya_position *position,
                       uint32_t random, tabiya_legal legal, void *context);

/* Call this when a game ends. Returns 1 if the memory has learnt something, and is worth saving. */
int tabiya_game_over(tabiya_memory *memory, int device_lost);

/* One of the 781 numbers that keys are made of. For a book with a table, tabiya_table.c defines it,
 * unless you do. */
uint32_t tabiya_zobrist(unsigned index);

/* Returns 0 if `key` (tabiya_key, or a wrapper of the firmware's own function) and tabiya_zobrist
 * agree with the book. Otherwise 1: the table is another; or 2: the keys come out differently. */
int tabiya_self_test(uint32_t (*key)(const tabiya_position *));

#ifdef __cplusplus
}
#endif

#endif
