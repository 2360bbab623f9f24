/* SPDX-License-Identifier: 0BSD */
#include "tabiya_probe.h"

#include "tabiya_config.h"

/* The moves of one position that are considered. Each takes four bytes of stack. */
#ifndef TABIYA_MAX_MOVES
#define TABIYA_MAX_MOVES 32
#endif

#if TABIYA_EN_PASSANT == TABIYA_EN_PASSANT_LEGAL
/* Whether the king is safe once the pawn on `from` has taken the one on `taken`. After a double
 * push only that pawn or a line piece can give check, so only lines are searched. */
static int is_safe(const tabiya_position *position, int from, int taken)
{
	const int us = position->board[from] & TABIYA_BLACK;
	int king = 0, way;

	while (king < 63 && position->board[king] != us + TABIYA_KING)
		king++;
	for (way = 0; way < 9; way++) {
		const int across = way % 3 - 1, up = way / 3 - 1;
		int file = king & 7, rank = king >> 3;

		while (way != 4 && !(((file += across) | (rank += up)) & ~7)) {
			const int square = rank * 8 + file;
			const int enemy = position->board[square] ^ us ^ TABIYA_BLACK;

			if (square == position->en_passant)
				break;
			if (square == from || square == taken || !position->board[square])
				continue;
			if (enemy == TABIYA_QUEEN || enemy == (way & 1 ? TABIYA_ROOK : TABIYA_BISHOP))
				return 0;
			break;
		}
	}
	return 1;
}
#else
#define is_safe(position, from, taken) 1
#endif

#if TABIYA_EN_PASSANT >= TABIYA_EN_PASSANT_ADJACENT
static int can_capture(const tabiya_position *position)
{
	const int taken = position->en_passant ^ 8;
	int from;

	for (from = taken - 1; from <= taken + 1; from += 2)
		if ((from ^ taken) >> 3 == 0 &&
		    position->board[from] == (position->board[taken] ^ TABIYA_BLACK) &&
		    is_safe(position, from, taken))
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
	const uint32_t offsets = (UINT32_MAX >> HEAD(SHIFT)) + 2;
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

static int is_ours(const tabiya_position *position, unsigned square)
{
	const unsigned piece = position->board[square];

	return piece && piece >> 3 == position->black_to_move;
}

static uint16_t pick(const tabiya_position *position, tabiya_entry *found, unsigned count,
                     uint32_t random, tabiya_legal legal, void *context)
{
	uint32_t total = 0;
	unsigned i;

	for (i = 0; i < count; i++) {
		unsigned move = found[i].move;
		const unsigned from = TABIYA_FROM(move);

		/* Only a king's e1h1 or e1a1 is castling: a rook or a queen makes the same moves. */
		if ((position->board[from] & 7) == TABIYA_KING) {
			if (TABIYA_TO(move) == from + 3)
				move -= 1;
			else if (TABIYA_TO(move) + 4 == from)
				move += 2;
		}
		found[i].move = (uint16_t)move;
		if (!is_ours(position, from) || is_ours(position, TABIYA_TO(move)) ||
		    (legal && !legal(found[i].move, context)))
			found[i].weight = 0;
		total += found[i].weight;
	}
	if (!total)
		return TABIYA_NO_MOVE;
	random %= total;
	for (i = 0; random >= found[i].weight; i++)
		random -= found[i].weight;
	return found[i].move;
}

#if TABIYA_DEBUT_BOOK

#if TABIYA_PACKED
extern const uint8_t debut_book_packed[];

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
	tabiya_entry found[TABIYA_MAX_MOVES];
	const unsigned count = tabiya_find(tabiya_key(position), found, TABIYA_MAX_MOVES);

	return pick(position, found, count, random, legal, context);
}

#endif

#if TABIYA_NAMED_BOOKS

/* The names of these two end in a hash of the keys, so a book with other keys does not link. */
unsigned TABIYA_FIND_ARRAY(const tabiya_book *book, uint32_t key, tabiya_entry *found, unsigned room);
unsigned TABIYA_FIND_PACKED(const tabiya_book *book, uint32_t key, tabiya_entry *found, unsigned room);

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
	tabiya_entry found[TABIYA_MAX_MOVES];
	const unsigned count = book->find(book, tabiya_key(position), found, TABIYA_MAX_MOVES);

	return pick(position, found, count, random, legal, context);
}

#endif
