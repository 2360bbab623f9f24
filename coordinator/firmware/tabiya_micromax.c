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
	return ((row[7] & PIECE) == color + ROOK ? (unsigned)TABIYA_WHITE_SHORT : 0u) |
	       ((row[0] & PIECE) == color + ROOK ? (unsigned)TABIYA_WHITE_LONG : 0u);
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

int tabiya_micromax_self_test(const void *board, int black_to_move, int skipped)
{
	static const uint8_t pieces[8] = {TABIYA_ROOK, TABIYA_KNIGHT, TABIYA_BISHOP, TABIYA_QUEEN,
	                                  TABIYA_KING, TABIYA_BISHOP, TABIYA_KNIGHT, TABIYA_ROOK};
	tabiya_position position;
	int square;

	tabiya_micromax_position(&position, board, black_to_move, skipped);
	for (square = 0; square < 64; square++) {
		const int rank = square < 32 ? square >> 3 : 7 - (square >> 3);
		const int piece = (rank ? (uint8_t)TABIYA_PAWN : pieces[square & 7]) + (square < 32 ? 0 : TABIYA_BLACK);

		if (position.board[square] != (rank < 2 ? piece : (int)TABIYA_EMPTY))
			return 4;
	}
	if (position.castling != 15 || position.en_passant)
		return 4;
	return position.black_to_move ? 3 : 0;
}

static int makes_no_lesser_piece(uint16_t move, void *context)
{
	(void)context;
	return TABIYA_PROMOTION(move) == TABIYA_EMPTY || TABIYA_PROMOTION(move) == TABIYA_QUEEN;
}

int tabiya_micromax_choose(const tabiya_book *book, tabiya_memory *memory, const void *board,
                           int black_to_move, int skipped, uint32_t random, int *from, int *to, char *text)
{
	tabiya_position position;
	uint16_t move;

	tabiya_micromax_position(&position, board, black_to_move, skipped);
	move = tabiya_choose(book, memory, &position, random, makes_no_lesser_piece, 0);
	if (move == TABIYA_NO_MOVE)
		return 0;
	*from = TABIYA_MICROMAX_SQUARE((int)TABIYA_FROM(move));
	*to = TABIYA_MICROMAX_SQUARE((int)TABIYA_TO(move));
	if (text) {
		text[0] = (char)('a' + (*from & 7));
		text[1] = (char)('8' - (*from >> 4));
		text[2] = (char)('a' + (*to & 7));
		text[3] = (char)('8' - (*to >> 4));
		text[4] = 0;
	}
	return 1;
}

#if TABIYA_DEBUT_BOOK
int tabiya_micromax_probe(const void *board, int black_to_move, int skipped, uint32_t random,
                          int *from, int *to)
{
	return tabiya_micromax_choose(0, 0, board, black_to_move, skipped, random, from, to, 0);
}
#endif

#if TABIYA_NAMED_BOOKS
int tabiya_micromax_probe_book(const tabiya_book *book, const void *board, int black_to_move,
                               int skipped, uint32_t random, int *from, int *to)
{
	return tabiya_micromax_choose(book, 0, board, black_to_move, skipped, random, from, to, 0);
}
#endif
