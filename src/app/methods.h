/* What --method can name: tracing, or one of the library's methods that take photographs. */
#pragma once

#include <lumat/lumat.h>

#define TRACE_METHOD "trace"

/* Of the library's methods. The result has no name if there is no such method. NULL names the
 * default. */
lumat_method_info find_method(const char *name);

/* Lists such as "a, b or c". Each lasts until the next call. */
const char *list_methods(void);
const char *list_threshold_methods(void);
const char *list_slide_methods(void);
