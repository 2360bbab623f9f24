/* SPDX-License-Identifier: 0BSD */
/* A book with the wrong keys fails silently, so call this once at start-up. */
#include "tabiya_probe.h"

#include "tabiya_config.h"

int tabiya_self_test(uint32_t (*key)(const tabiya_position *))
{
	static const struct {
		uint32_t key;
		tabiya_position position;
	} known[] TABIYA_FLASH = TABIYA_KNOWN_KEYS;
	uint32_t checksum = 0;
	unsigned i;

	for (i = 0; i < 781; i++)
		checksum = checksum * 31 + tabiya_zobrist(i);
	if (checksum != TABIYA_TABLE_CHECKSUM)
		return 1;
	for (i = 0; i < sizeof known / sizeof known[0]; i++) {
		tabiya_position position;
		unsigned byte;

		for (byte = 0; byte < sizeof position; byte++)
			((uint8_t *)&position)[byte] = TABIYA_READ_8((const uint8_t *)&known[i].position + byte);
		if (key(&position) != TABIYA_READ_32(&known[i].key))
			return 2;
	}
	return 0;
}
