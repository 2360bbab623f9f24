/* SPDX-License-Identifier: 0BSD */
#ifndef POLYGLOT_H
#define POLYGLOT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
	uint32_t key;
	uint16_t move;
	uint16_t weight;
} polyglot_entry_t;

/* An AVR would otherwise copy the book into its RAM. */
#if defined __AVR__ && !defined TABIYA_NO_PROGMEM
#define POLYGLOT_PROGMEM __attribute__((__progmem__))
#else
#define POLYGLOT_PROGMEM
#endif

/* Sorted by key. */
extern const polyglot_entry_t debut_book[] POLYGLOT_PROGMEM;
extern const int debut_book_size;

#ifdef __cplusplus
}
#endif

#endif
