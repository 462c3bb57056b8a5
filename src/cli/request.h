/* From the words of a command line to a command and its checked options. */
#ifndef SRC_CLI_REQUEST_H
#define SRC_CLI_REQUEST_H

#include "src/cli/commands.h"

struct request {
    enum { RUN_COMMAND, PRINT_HELP, PRINT_VERSION } action;
    const struct command *command; /* NULL for the help of the whole program, and the version */
    struct options options;
};

/* `words` follow the program's name, and end with NULL. */
bool read_request(struct job *job, char **words, struct request *request);

/* Collective. A launcher can give each rank words of its own, so this fails on all ranks unless all
 * have read the same valid request. */
bool agree_on_request(struct job *job, const struct request *request);

/* Answers a request that runs no command. */
bool print_reply(struct job *job, const struct request *request);

#endif
