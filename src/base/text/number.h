/* Numbers in text, read and written the same in every locale. */
#pragma once

#include "base/context.h"

#include <stdio.h>

/* Reads finite numbers that blanks or commas separate. Returns how many there are, or -1 if the
 * text holds anything else or more than `capacity` of them. */
int parse_numbers(const char *text, double *numbers, int capacity);

/* fprintf() with decimal points. */
void print_plain(FILE *stream, const char *format, ...) PRINTF_LIKE(2);
