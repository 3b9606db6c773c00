/* Other web sites can make a browser send requests to loopback. These checks turn them away. */
#pragma once

#include "exchange.h"

/* From the headers alone. The status is 0 if the request may go on, and `request->size` is then
 * the length of its body. */
Reply guard(Request *request);
