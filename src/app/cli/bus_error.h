/* Inputs are mapped into memory, so one that is cut short while it is open raises SIGBUS. */
#pragma once

/* Makes that end the program with one line that names the file. */
void catch_bus_errors(void);
