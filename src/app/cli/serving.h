/* Serving a page, for view and for the browser rig. */
#pragma once

#include "app/command.h"
#include "app/viewer/server.h"

/* Listens on --port, prints the address, and opens a browser unless --no-open. */
Exit start_serving(const Arguments *args, Http *http);

/* Waits for Ctrl-C, and then stops and closes both. */
void serve_until_stopped(Http *http, Server *viewer);
