/* The options of all commands: their parsing and their help. */
#pragma once

#include "app/command.h"

typedef enum { PARSED, ASKED_FOR_HELP, MISUSED } Parsing;

/* argv[0] is the command's name. Misuse has been reported when this returns. */
Parsing parse_arguments(const Command *command, int argc, char **argv, Arguments *args);

void print_command_help(const Command *command);
