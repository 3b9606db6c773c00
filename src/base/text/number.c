#include "base/text/number.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char SEPARATORS[] = " \t\r\n,";

int parse_numbers(const char *text, double *numbers, int capacity) {
    locale_t points = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!points)
        return -1;
    int count = 0;
    for (text += strspn(text, SEPARATORS); *text; text += strspn(text, SEPARATORS)) {
        char *end;
        const double number = strtod_l(text, &end, points);
        if (end == text || !strchr(SEPARATORS, *end) || !isfinite(number) || count == capacity) {
            count = -1;
            break;
        }
        numbers[count++] = number;
        text = end;
    }
    freelocale(points);
    return count;
}

void print_plain(FILE *stream, const char *format, ...) {
    locale_t points = newlocale(LC_ALL_MASK, "C", (locale_t)0), hosts = uselocale(points);
    va_list args;
    va_start(args, format);
    vfprintf(stream, format, args);
    va_end(args);
    uselocale(hosts);
    freelocale(points);
}
