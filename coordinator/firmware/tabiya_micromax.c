/* SPDX-License-Identifier: 0BSD */
#include "tabiya_micromax.h"

#include "tabiya_config.h"

/* Micro-Max has the knight as 3 and the king as 4. Some ports swap them. */
#ifndef TABIYA_MICROMAX_KING
#define TABIYA_MICROMAX_KING 4
#endif

/* A square holds a type, a colour and whether the piece has moved. Higher bits are a pawn's bonus. */
enum { TYPE = 7, ROOK = 6, WHITE = 8, BLACK = 16, MOVED = 32, PIECE = TYPE | WHITE | BLACK | MOVED };

/* The rights of the side whose back rank starts at `row`, as White's. */
static unsigned rights(const uint8_t *row, unsigned color)
{
	if ((row[4] & PIECE) != color + TABIYA_MICROMAX_KING)
		return 0;
	return ((row[7] & PIECE) == color + ROOK ? TABIYA_WHITE_SHORT : 0u) |
	       ((row[0] & PIECE) == color + ROOK ? TABIYA_WHITE_LONG : 0u);
}

void tabiya_micromax_position(tabiya_position *position, const void *board, int black_to_move,
                              int skipped)
{
	static const uint8_t types[8] = {
		TABIYA_EMPTY, TABIYA_PAWN, TABIYA_PAWN,
		TABIYA_MICROMAX_KING == 3 ? TABIYA_KING : TABIYA_KNIGHT,
		TABIYA_MICROMAX_KING == 3 ? TABIYA_KNIGHT : TABIYA_KING,
		TABIYA_BISHOP, TABIYA_ROOK, TABIYA_QUEEN,
	};
	const uint8_t *const b = (const uint8_t *)board;
	int square;

	position->en_passant = 0;
	for (square = 0; square < 64; square++) {
		const int at = TABIYA_MICROMAX_SQUARE(square);

		position->board[square] = (uint8_t)(types[b[at] & TYPE] | (b[at] & BLACK ? TABIYA_BLACK : 0));
		/* `O` also holds the square that a castling king skipped, and starts out as a8. */
		if (at == skipped && square >= 16 && square < 48)
			position->en_passant = (uint8_t)square;
	}
	position->black_to_move = black_to_move != 0;
	position->castling = (uint8_t)(rights(b + 0x70, WHITE) | rights(b, BLACK) << 2);
}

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
		                : square == from || square == taken ? TABIYA_EMPTY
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

	return position->castling & right && attacks(position->board, rook, from) &&
	       keeps_king_safe(position, from, from, from) &&
	       keeps_king_safe(position, from, (from + to) / 2, from);
}

/* Micro-Max would make a move that leaves its king in check, so the rules are applied here. */
static int is_playable(uint16_t move, void *context)
{
	const tabiya_position *const position = (const tabiya_position *)context;
	const uint8_t *const board = position->board;
	const int from = TABIYA_FROM(move), to = TABIYA_TO(move), type = board[from] & 7;
	const int us = position->black_to_move ? TABIYA_BLACK : 0, ahead = us ? -8 : 8;
	const int promotes = type == TABIYA_PAWN && (to < 8 || to >= 56);
	int taken = to, can_go = attacks(board, from, to);

	if (!is_of(board[from], us) || is_of(board[to], us) ||
	    TABIYA_PROMOTION(move) != (promotes ? TABIYA_QUEEN : TABIYA_EMPTY))
		return 0;
	if (type == TABIYA_KING && (to == from + 2 || to == from - 2))
		can_go = can_castle(position, from, to);
	else if (type == TABIYA_PAWN && to && to == position->en_passant)
		taken = to - ahead;
	else if (type == TABIYA_PAWN && !board[to])
		can_go = to == from + ahead ||
		         (to == from + 2 * ahead && from >> 3 == (us ? 6 : 1) && !board[from + ahead]);
	return can_go && keeps_king_safe(position, from, to, taken);
}

int tabiya_micromax_self_test(const void *board, int black_to_move, int skipped)
{
	static const uint8_t pieces[8] = {TABIYA_ROOK, TABIYA_KNIGHT, TABIYA_BISHOP, TABIYA_QUEEN,
	                                  TABIYA_KING, TABIYA_BISHOP, TABIYA_KNIGHT, TABIYA_ROOK};
	tabiya_position position;
	int square;

	tabiya_micromax_position(&position, board, black_to_move, skipped);
	for (square = 0; square < 64; square++) {
		const int rank = square < 32 ? square >> 3 : 7 - (square >> 3);
		const int piece = (rank ? TABIYA_PAWN : pieces[square & 7]) + (square < 32 ? 0 : TABIYA_BLACK);

		if (position.board[square] != (rank < 2 ? piece : TABIYA_EMPTY))
			return 4;
	}
	if (position.castling != 15 || position.en_passant)
		return 4;
	return position.black_to_move ? 3 : 0;
}

static int to_squares(uint16_t move, int *from, int *to)
{
	if (move == TABIYA_NO_MOVE)
		return 0;
	*from = TABIYA_MICROMAX_SQUARE((int)TABIYA_FROM(move));
	*to = TABIYA_MICROMAX_SQUARE((int)TABIYA_TO(move));
	return 1;
}

#if TABIYA_DEBUT_BOOK
int tabiya_micromax_probe(const void *board, int black_to_move, int skipped, uint32_t random,
                          int *from, int *to)
{
	tabiya_position position;

	tabiya_micromax_position(&position, board, black_to_move, skipped);
	return to_squares(tabiya_probe(&position, random, is_playable, &position), from, to);
}
#endif

#if TABIYA_NAMED_BOOKS
int tabiya_micromax_probe_book(const tabiya_book *book, const void *board, int black_to_move,
                               int skipped, uint32_t random, int *from, int *to)
{
	tabiya_position position;

	tabiya_micromax_position(&position, board, black_to_move, skipped);
	return to_squares(tabiya_probe_book(book, &position, random, is_playable, &position), from, to);
}
#endif
