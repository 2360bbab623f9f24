/* A greedy engine of one ply that speaks the plain protocol, for an ATmega328P or as a program.
 * Like many small engines it ignores its limit and writes no letter for a promotion. It answers
 * 1. e4 with e5 as a book would. On the board, it breaks ties by a counter that nothing resets. */
#include <stdlib.h>
#include <string.h>

#include "tabiya_serial.h"

enum { PAWN = 1, KNIGHT, BISHOP, ROOK, QUEEN, KING, BLACK = 8 };
static const signed char steps[] = {1, -1, 16, -16, 15, -15, 17, -17, 14, -14, 18, -18, 31, -31, 33, -33};
static unsigned char board[128], side, plies, luck, drift;

static void new_game(void) {
    memset(board, 0, sizeof board);
    for (int file = 0; file < 8; file++) {
        board[file] = "\4\2\3\5\6\3\2\4"[file];
        board[112 + file] = board[file] | BLACK;
        board[16 + file] = PAWN;
        board[96 + file] = PAWN | BLACK;
    }
    side = plies = 0;
}

static int play(const char *move) {
    int from = move[0] - 'a' + 16 * (move[1] - '1'), to = move[2] - 'a' + 16 * (move[3] - '1');
    int piece = board[from] & 7;
    if (!piece || (board[from] & BLACK) != side) return 0;
    if (piece == PAWN && (from ^ to) & 7 && !board[to]) board[to ^ 16] = 0;
    if (piece == KING && abs(to - from) == 2) {
        board[(from + to) / 2] = ROOK | side;
        board[to > from ? to + 1 : to - 2] = 0;
    }
    if (piece == PAWN && (to < 8 || to >= 112)) piece = QUEEN;
    board[to] = piece | side;
    board[from] = 0;
    side ^= BLACK;
    plies++;
    return 1;
}

/* Whether the piece on `from` attacks along the step with this index. */
static int attacks(int from, int index) {
    int piece = board[from] & 7;
    if (piece == PAWN) return index / 4 == 1 && (steps[index] < 0) == (board[from] > BLACK);
    if (piece == KNIGHT) return index >= 8;
    return index < 4 ? piece != BISHOP : index < 8 && piece != ROOK;
}

static int slides(int square) { return (board[square] & 7) >= BISHOP && (board[square] & 7) <= QUEEN; }

static int is_in_check(void) {
    int king = (unsigned char *)memchr(board, KING | side, 128) - board;
    for (int index = 0; index < 16; index++) {
        int at = king - steps[index], is_next = 1;
        while (!(at & 0x88) && !board[at] && index < 8) at -= steps[index], is_next = 0;
        if (at & 0x88 || !board[at] || (board[at] & BLACK) == side) continue;
        if (attacks(at, index) && (is_next || slides(at))) return 1;
    }
    return 0;
}

static void consider(int from, int to, int *best, char *move) {
    int taken = board[to], worth = 64 * (taken & 7) + 16 * ((board[from] & 7) == PAWN) + (from * 7 + to * 3 + luck) % 23;
    if (worth <= *best || (taken && (taken & BLACK) == side)) return;
    board[to] = board[from], board[from] = 0;
    if (!is_in_check()) {
        *best = worth;
        move[0] = 'a' + (from & 7), move[1] = '1' + from / 16, move[2] = 'a' + (to & 7), move[3] = '1' + to / 16;
    }
    board[from] = board[to], board[to] = taken;
}

static int think(int depth, long nodes, char *move) {
    int best = -1;
    (void)depth, (void)nodes;
    luck += drift;
    if (plies == 1 && board[0x34]) return play(strcpy(move, "e7e5"));
    for (int from = 0; from < 128; from++) {
        if (!board[from] || (board[from] & BLACK) != side) continue;
        int is_pawn = (board[from] & 7) == PAWN, ahead = from + (side ? -16 : 16);
        if (is_pawn && !board[ahead]) consider(from, ahead, &best, move);
        for (int index = 0; index < 16; index++)
            for (int to = from + steps[index]; !(to & 0x88) && attacks(from, index); to += steps[index]) {
                if (!is_pawn || board[to]) consider(from, to, &best, move);
                if (board[to] || !slides(from)) break;
            }
    }
    return best >= 0 && play(move);
}

#ifdef __AVR__
#include <avr/interrupt.h>
#include <avr/sleep.h>

static volatile unsigned char buffer[64], head, tail;

/* A byte that does not fit is lost, as on an Arduino. */
ISR(USART_RX_vect) {
    unsigned char byte = UDR0, next = (head + 1) % sizeof buffer;
    if (next != tail) buffer[head] = byte, head = next;
}

static int next_byte(void) {
    while (head == tail) sleep_mode();
    int byte = buffer[tail];
    tail = (tail + 1) % sizeof buffer;
    return byte;
}

static void send(const char *text) {
    for (; *text; UDR0 = *text++) loop_until_bit_is_set(UCSR0A, UDRE0);
}

static void set_up(int count, char **arguments) {
    (void)count, (void)arguments;
    drift = 7;
    UBRR0 = 8;
    UCSR0B = _BV(RXEN0) | _BV(TXEN0) | _BV(RXCIE0);
    sei();
}
#else
#include <stdio.h>

static int next_byte(void) { return getchar(); }
static void send(const char *text) { fputs(text, stdout), fflush(stdout); }
static void set_up(int count, char **arguments) { luck = count > 1 ? atoi(arguments[1]) : 0; }
#endif

int main(int count, char **arguments) {
    static const tabiya_serial toy = {TABIYA_SERIAL_NAME("Toy"), new_game, play, think, send};
    set_up(count, arguments);
    send("Welcome!\r\n");
    for (int byte; (byte = next_byte()) >= 0;) tabiya_serial_read(&toy, byte);
}
