/* SPDX-License-Identifier: 0BSD */
#include "tabiya_probe.h"

#include "tabiya_config.h"

/* The moves of one position that are considered. Each takes four bytes of stack. */
#ifndef TABIYA_MAX_MOVES
#define TABIYA_MAX_MOVES 32
#endif

#ifdef __cplusplus
#define EXTERN extern "C"
#else
#define EXTERN extern
#endif

/* Whether the piece on `from` could take on `to`. */
static int attacks(const uint8_t *board, int from, int to)
{
	const int type = board[from] & 7, right = (to & 7) - (from & 7), up = (to >> 3) - (from >> 3);
	const int across = right < 0 ? -right : right, along = up < 0 ? -up : up;
	const int step = ((up > 0) - (up < 0)) * 8 + (right > 0) - (right < 0);

	if (type == TABIYA_PAWN)
		return across == 1 && up == (board[from] & TABIYA_BLACK ? -1 : 1);
	if (type == TABIYA_KNIGHT)
		return across * along == 2;
	if (type == TABIYA_KING)
		return (across | along) == 1;
	if (!step || (across == along ? type == TABIYA_ROOK : (across && along) || type == TABIYA_BISHOP))
		return 0;
	while ((from += step) != to)
		if (board[from])
			return 0;
	return 1;
}

static int is_of(unsigned piece, int color)
{
	return piece && (int)(piece & TABIYA_BLACK) == color;
}

/* Whether moving from `from` to `to`, and taking whatever is on `taken`, leaves the king safe. */
static int keeps_king_safe(const tabiya_position *position, int from, int to, int taken)
{
	const int us = position->board[from] & TABIYA_BLACK;
	uint8_t board[64];
	int square, king = 0;

	for (square = 0; square < 64; square++) {
		board[square] = square == to                        ? position->board[from]
		                : square == from || square == taken ? (uint8_t)TABIYA_EMPTY
		                                                    : position->board[square];
		if (board[square] == us + TABIYA_KING)
			king = square;
	}
	for (square = 0; square < 64; square++)
		if (is_of(board[square], us ^ TABIYA_BLACK) && attacks(board, square, king))
			return 0;
	return 1;
}

static int can_castle(const tabiya_position *position, int from, int to)
{
	const int right = (to > from ? TABIYA_WHITE_SHORT : TABIYA_WHITE_LONG) << 2 * position->black_to_move;
	const int rook = to > from ? from + 3 : from - 4;

	return from == 4 + 56 * position->black_to_move && position->castling & right &&
	       position->board[rook] == position->board[from] - TABIYA_KING + TABIYA_ROOK &&
	       attacks(position->board, rook, from) && keeps_king_safe(position, from, from, from) &&
	       keeps_king_safe(position, from, (from + to) >> 1, from);
}

int tabiya_is_legal(const tabiya_position *position, uint16_t move)
{
	const uint8_t *const board = position->board;
	const int from = TABIYA_FROM(move), to = TABIYA_TO(move), type = board[from] & 7;
	const int us = position->black_to_move ? TABIYA_BLACK : 0, ahead = us ? -8 : 8;
	const int promotes = type == TABIYA_PAWN && (to < 8 || to >= 56);
	int taken = to, can_go = attacks(board, from, to);

	if (!is_of(board[from], us) || is_of(board[to], us) || move >> 12 > 4 || (move >> 12 != 0) != promotes)
		return 0;
	if (type == TABIYA_KING && (to == from + 2 || to == from - 2)) {
		can_go = can_castle(position, from, to);
	} else if (type == TABIYA_PAWN && !board[to]) {
		if (can_go) {
			taken = to - ahead;
			can_go = to && to == position->en_passant && board[taken] == (board[from] ^ TABIYA_BLACK);
		} else {
			can_go = to == from + ahead ||
			         (to == from + 2 * ahead && from >> 3 == (us ? 6 : 1) && !board[from + ahead]);
		}
	}
	return can_go && keeps_king_safe(position, from, to, taken);
}

#if TABIYA_COMPUTED_KEYS
/* MurmurHash3's finaliser of a Weyl sequence. Each step can be undone, so no number comes twice. */
uint32_t tabiya_zobrist(unsigned index)
{
	uint32_t x = (index + (uint32_t)1) * 0x9E3779B9U;

	x = (x ^ x >> 16) * 0x85EBCA6BU;
	x = (x ^ x >> 13) * 0xC2B2AE35U;
	return x ^ x >> 16;
}
#endif

#if TABIYA_EN_PASSANT >= TABIYA_EN_PASSANT_ADJACENT
static int can_capture(const tabiya_position *position)
{
	const int taken = position->en_passant ^ 8;
	int from;

	for (from = taken - 1; from <= taken + 1; from += 2)
		if ((from ^ taken) >> 3 == 0 &&
		    position->board[from] == (position->board[taken] ^ TABIYA_BLACK) &&
		    (TABIYA_EN_PASSANT == TABIYA_EN_PASSANT_ADJACENT ||
		     keeps_king_safe(position, from, position->en_passant, taken)))
			return 1;
	return 0;
}
#else
#define can_capture(position) (TABIYA_EN_PASSANT == TABIYA_EN_PASSANT_ALWAYS)
#endif

uint32_t tabiya_key(const tabiya_position *position)
{
	static const uint16_t castling[4] = TABIYA_CASTLING;
	uint32_t key = 0;
	unsigned i;

	for (i = 0; i < 64; i++) {
		const unsigned piece = position->board[i];

		if (piece) {
			const unsigned row = ((piece & 7) - 1) * 2 + (piece >> 3 ^ TABIYA_BLACK_FIRST);

			key ^= tabiya_zobrist(row * 64 + (i ^ TABIYA_SQUARE_FLIP));
		}
	}
	for (i = 0; i < 4; i++)
		if (position->castling >> i & 1)
			key ^= tabiya_zobrist(castling[i]);
	if (position->black_to_move == TABIYA_TURN_BLACK)
		key ^= tabiya_zobrist(780);
	if (position->en_passant >= 16 && position->en_passant < 48 && can_capture(position))
		key ^= tabiya_zobrist(TABIYA_EN_PASSANT_INDEX + (position->en_passant & 7u));
	return key;
}

#if TABIYA_NAMED_BOOKS || TABIYA_PACKED

/* The bytes of the header. */
enum { SHIFT = 3, GAP_BITS, OFFSET_BITS, INDEX_BITS, SPELT_BITS, WEIGHT_BITS, USUAL_WEIGHT,
       TABLE_LENGTH = 11, TABLE = 13 };

/* Reads a field of up to 25 bits at bit `*at`, and steps past it. */
static uint32_t take(const uint8_t *book, uint32_t *at, unsigned width)
{
	const uint8_t *byte = book + (*at >> 3);
	const uint32_t word = (uint32_t)TABIYA_READ_8(byte) | (uint32_t)TABIYA_READ_8(byte + 1) << 8 |
	                      (uint32_t)TABIYA_READ_8(byte + 2) << 16 | (uint32_t)TABIYA_READ_8(byte + 3) << 24;
	const uint32_t value = word >> (*at & 7) & (((uint32_t)1 << width) - 1);

	*at += width;
	return value;
}

static uint32_t half(const uint8_t *book, uint32_t byte)
{
	return TABIYA_READ_8(book + byte) | (uint32_t)TABIYA_READ_8(book + byte + 1) << 8;
}

#define HEAD(field) TABIYA_READ_8(head + (field))

static unsigned find_packed(const uint8_t *head, uint32_t key, tabiya_entry *found, unsigned room)
{
	const uint32_t bucket = key >> HEAD(SHIFT);
	const uint32_t index = (TABLE + 2 * half(head, TABLE_LENGTH)) * 8;
	const uint32_t offsets = ((uint32_t)-1 >> HEAD(SHIFT)) + 2;
	const uint32_t stream = (index + offsets * HEAD(OFFSET_BITS) + 7) & ~(uint32_t)7;
	uint32_t at = index + bucket * HEAD(OFFSET_BITS);
	const uint32_t start = stream + take(head, &at, HEAD(OFFSET_BITS));
	const uint32_t end = stream + take(head, &at, HEAD(OFFSET_BITS));
	uint32_t here = bucket << HEAD(SHIFT);
	unsigned count = 0;

	for (at = start; at < end;) {
		uint32_t more;

		while (take(head, &at, 1))
			here += (uint32_t)1 << HEAD(GAP_BITS);
		here += take(head, &at, HEAD(GAP_BITS));
		do {
			const uint32_t listed = take(head, &at, 1);
			const uint32_t move = take(head, &at, HEAD(listed ? INDEX_BITS : SPELT_BITS));
			const int weighted = HEAD(WEIGHT_BITS) && take(head, &at, 1);
			const uint32_t tail = weighted ? take(head, &at, HEAD(WEIGHT_BITS) + 1u) : 0;

			more = tail & 1;
			if (here == key && count < room) {
				found[count].move = (uint16_t)(listed ? half(head, TABLE + 2 * move) : move);
				found[count++].weight = (uint16_t)(weighted ? tail >> 1 : half(head, USUAL_WEIGHT));
			}
		} while (more);
		if (here >= key)
			break;
	}
	return count;
}

#endif

#if TABIYA_NAMED_BOOKS || !TABIYA_PACKED

/* polyglot.h may be the firmware's own, with any names for the fields, so they go by their place. */
#define KEY(row) TABIYA_READ_32((const uint32_t *)rows + 2 * (row))
#define HALF(row, place) TABIYA_READ_16((const uint16_t *)rows + 4 * (row) + (place))

static unsigned find_row(const void *rows, int size, uint32_t key, tabiya_entry *found, unsigned room)
{
	int low = 0, high = size;
	unsigned count = 0;

	while (low < high) {
		const int middle = low + ((high - low) >> 1);

		if (KEY(middle) < key)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < size && KEY(low) == key && count < room; low++) {
		found[count].move = HALF(low, 2);
		found[count++].weight = HALF(low, 3);
	}
	return count;
}

#endif

#if TABIYA_DEBUT_BOOK

#if TABIYA_PACKED
EXTERN const uint8_t debut_book_packed[];

unsigned tabiya_find(uint32_t key, tabiya_entry *found, unsigned room)
{
	return find_packed(debut_book_packed, key, found, room);
}
#else
#include "polyglot.h"

#if TABIYA_PROGMEM && !defined POLYGLOT_PROGMEM
#error "Your polyglot.h leaves the book in RAM. Use Tabiya's, or define TABIYA_NO_PROGMEM."
#endif

extern const polyglot_entry_t debut_book[];
extern const int debut_book_size;

typedef char polyglot_entry_t_must_be_uint32_uint16_uint16[sizeof(polyglot_entry_t) == 8 ? 1 : -1];

unsigned tabiya_find(uint32_t key, tabiya_entry *found, unsigned room)
{
	return find_row(debut_book, debut_book_size, key, found, room);
}
#endif

uint16_t tabiya_probe(const tabiya_position *position, uint32_t random, tabiya_legal legal,
                      void *context)
{
	return tabiya_choose(0, 0, position, random, legal, context);
}

#else
#define tabiya_find(key, found, room) 0
#endif

#if TABIYA_NAMED_BOOKS

/* The names of these two end in a hash of the keys, so a book with other keys does not link. */
EXTERN unsigned TABIYA_FIND_ARRAY(const tabiya_book *book, uint32_t key, tabiya_entry *found, unsigned room);
EXTERN unsigned TABIYA_FIND_PACKED(const tabiya_book *book, uint32_t key, tabiya_entry *found, unsigned room);

unsigned TABIYA_FIND_ARRAY(const tabiya_book *book, uint32_t key, tabiya_entry *found, unsigned room)
{
	return find_row(book->data, book->rows, key, found, room);
}

unsigned TABIYA_FIND_PACKED(const tabiya_book *book, uint32_t key, tabiya_entry *found, unsigned room)
{
	return find_packed((const uint8_t *)book->data, key, found, room);
}

uint16_t tabiya_probe_book(const tabiya_book *book, const tabiya_position *position, uint32_t random,
                           tabiya_legal legal, void *context)
{
	return tabiya_choose(book, 0, position, random, legal, context);
}

#endif

#define LENGTH(array) (sizeof(array) / sizeof(array)[0])

/* Marks a move of the trail that the book had another for. */
#define FORK 0x8000u
/* A game is known again by its position at this move of the device. */
enum { TELLING_MOVE = 10 };
/* How many moves one loss bans, and how many of a line's first moves it spares. */
enum { BANS = 3, MAIN_MOVES = 2 };

/* It is never 0 or 0xFFFF, so a memory that is erased avoids nothing. */
static uint16_t tag(uint32_t key, unsigned move)
{
	const unsigned bits = ((unsigned)key ^ move) & (FORK - 1);

	return (uint16_t)(bits + !bits);
}

static uint16_t *avoided(tabiya_memory *memory, unsigned wanted)
{
	unsigned i;

	for (i = 0; i < LENGTH(memory->avoided); i++)
		if (memory->avoided[i] == wanted)
			return &memory->avoided[i];
	return 0;
}

/* Puts `word` first in a list, and drops the last. */
static void push(uint16_t *list, unsigned length, uint16_t word)
{
	for (; length--; list++) {
		const uint16_t next = *list;

		*list = word;
		word = next;
	}
}

static void note(tabiya_memory *memory, const tabiya_position *position, uint32_t key, uint16_t choice)
{
	const uint8_t *const home = position->board + 48 * position->black_to_move;
	unsigned i = 0;

	/* With all of our men at home this is a new game, even if the last was abandoned. */
	while (i < 16 && is_of(home[i], TABIYA_BLACK * position->black_to_move))
		i++;
	if (i == 16)
		memory->moves = memory->choices = 0;
	if (memory->moves < TELLING_MOVE) {
		memory->moves++;
		memory->game = tag(key, 0);
	}
	if (choice) {
		memory->choices++;
		push(memory->trail, LENGTH(memory->trail), choice);
	}
}

/* Changes the choices of a game that was lost, now or, if `again`, before. */
static void learn(tabiya_memory *memory, int again)
{
	const unsigned choices = memory->choices;
	const unsigned known = choices < LENGTH(memory->trail) ? choices : (unsigned)LENGTH(memory->trail);
	uint16_t *const ban = avoided(memory, memory->trail[0]);
	unsigned i, bans = 0;

	/* Another book move is sure to make another game. */
	for (i = 0; i < known; i++)
		if (memory->trail[i] & FORK && (again || (i < BANS && choices - i > 1))) {
			push(memory->avoided, LENGTH(memory->avoided), memory->trail[i] & (FORK - 1));
			return;
		}
	/* The engine's own move lost, so the book's gets its turn again. */
	if (ban && (!again || choices == 1)) {
		*ban = 0;
		return;
	}
	/* The engine may well find a banned move by itself, so one ban is not enough. */
	for (i = 0; i < known && bans < BANS; i++)
		if (!avoided(memory, memory->trail[i]) && (again || choices - i > (i ? (unsigned)MAIN_MOVES : 1u))) {
			push(memory->avoided, LENGTH(memory->avoided), memory->trail[i] & (FORK - 1));
			bans++;
		}
}

int tabiya_game_over(tabiya_memory *memory, int device_lost)
{
	const int again = avoided(memory, memory->game) != 0;
	const int learns = memory->choices && (device_lost || again);

	if (learns) {
		learn(memory, again);
		if (!again)
			push(memory->avoided, LENGTH(memory->avoided), memory->game);
	}
	memory->moves = memory->choices = 0;
	return learns;
}

/* `%` would bring in a library's division where the chip has none. */
static uint32_t modulo(uint32_t dividend, uint32_t divisor)
{
	uint32_t rest = 0;
	unsigned i;

	for (i = 0; i < 32; i++, dividend <<= 1) {
		rest = rest << 1 | dividend >> 31;
		if (rest >= divisor)
			rest -= divisor;
	}
	return rest;
}

/* Only a king's e1h1 or e1a1 is castling: a rook or a queen makes the same moves. */
static uint16_t as_played(const tabiya_position *position, uint16_t move)
{
	const int from = TABIYA_FROM(move), to = TABIYA_TO(move);

	if ((position->board[from] & 7) != TABIYA_KING)
		return move;
	return (uint16_t)(to == from + 3 ? move - 1u : to == from - 4 ? move + 2u : move);
}

uint16_t tabiya_choose(const tabiya_book *book, tabiya_memory *memory, const tabiya_position *position,
                       uint32_t random, tabiya_legal legal, void *context)
{
	tabiya_entry found[TABIYA_MAX_MOVES];
	const uint32_t key = tabiya_key(position);
	const unsigned count = book ? book->find(book, key, found, TABIYA_MAX_MOVES)
	                            : tabiya_find(key, found, TABIYA_MAX_MOVES);
	uint32_t total = 0;
	uint16_t move, choice = 0;
	unsigned i, open = 0;

	for (i = 0; i < count; i++) {
		move = as_played(position, found[i].move);
		if (!found[i].weight || !tabiya_is_legal(position, move) || (legal && !legal(move, context)))
			continue;
		if (!choice)
			choice = tag(key, move);
		if (memory && avoided(memory, tag(key, move)))
			continue;
		total += found[open].weight = found[i].weight;
		found[open++].move = move;
	}
	move = TABIYA_NO_MOVE;
	if (open) {
		random = modulo(random, total);
		for (i = 0; random >= found[i].weight; i++)
			random -= found[i].weight;
		move = found[i].move;
		choice = (uint16_t)(tag(key, move) | (open > 1 ? FORK : 0));
	}
	if (memory)
		note(memory, position, key, choice);
	return move;
}
