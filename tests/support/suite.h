/* All that a test program uses. */
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include "compare.h"
#include "context.h"
#include "device.h"
#include "fields.h"
#include "harness.h"
#include "level.h"
#include "solving.h"
#include "tests/reference/links.h"
#include "tests/reference/operators.h"

#endif
