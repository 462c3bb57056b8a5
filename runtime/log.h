/* Lines for the host's log. */
#ifndef RUNTIME_LOG_H
#define RUNTIME_LOG_H

#include "starmg.h"

struct log {
    starmg_log_callback *callback; /* optional */
    void *user;
};

void log_line(const struct log *log, starmg_log_level level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
