/* Parts of the messages about files. Code in this folder states the cause and the fix; whoever
 * knows which file is meant puts its path in front. */
#ifndef IO_MESSAGE_H
#define IO_MESSAGE_H

#include "runtime/error.h"

/* Records a file error and is false, in a way that static analysis can follow. */
#define REFUSE(error, ...) (error_set(error, STARMG_ERROR_FILE, __VA_ARGS__) && false)

/* Records that the system answered an attempt to do `action` with the errno value `code`. */
bool message_from_system(struct error *error, const char *action, int code);

/* Puts "path: " before the recorded message, if there is one. True if there is none. */
bool message_name_file(struct error *error, const char *path);

/* Extents as users type them: 8x8x8x16. */
struct extents_name {
    char text[48];
};

struct extents_name message_extents(const int dims[4]);

#endif
