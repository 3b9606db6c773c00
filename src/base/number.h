/* Numbers in text, read the same in every locale. */
#pragma once

#include <stddef.h>

/* Reads finite numbers that blanks or commas separate. Returns how many there are, or -1 if the
 * text holds anything else or more than `capacity` of them. */
int parse_numbers(const char *text, double *numbers, int capacity);
