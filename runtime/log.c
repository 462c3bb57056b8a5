#include "runtime/log.h"

#include "runtime/caller.h"
#include "runtime/error.h"

#include <stdarg.h>
#include <stdio.h>

void log_line(const struct log *log, starmg_log_level level, const char *format, ...)
{
    if (!log->callback)
        return;
    char line[ERROR_MESSAGE_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    caller_begin_callback();
    log->callback(log->user, level, line);
    caller_end_callback();
}
