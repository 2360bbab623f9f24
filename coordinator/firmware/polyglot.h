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

/* Sorted by key. */
extern const polyglot_entry_t debut_book[];
extern const int debut_book_size;

#ifdef __cplusplus
}
#endif

#endif
