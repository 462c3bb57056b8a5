/* Command lines, with a space between words. No command is run. */
#include "fuzz.h"
#include "src/cli/request.h"

#include <stdlib.h>

enum { MAX_WORDS = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *line = strndup((const char *)data, size), *rest = line, *words[MAX_WORDS + 1] = {0};
    for (int count = 0; count < MAX_WORDS && rest; count++)
        words[count] = strsep(&rest, " ");

    struct job job = {.rank = 1, .ranks = 2}; /* which prints nothing */
    struct request request = {0};
    const bool accepted = read_request(&job, words, &request);
    assert(accepted == (job.failure.exit_status == 0));
    assert(accepted || (!request.command && !strchr(job.failure.message, '\n')));
    free(line);
    return 0;
}
