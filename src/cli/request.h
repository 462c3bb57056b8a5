/* From the words of a command line to a command and its checked options. */
#ifndef SRC_CLI_REQUEST_H
#define SRC_CLI_REQUEST_H

#include "src/cli/commands.h"

/* What the words ask for. There is no command if they needed only text in reply, or were wrong. */
struct request {
    const struct command *command;
    struct options options;
};

/* `words` follow the program's name, and end with NULL. */
bool read_request(struct job *job, char **words, struct request *request);

#endif
