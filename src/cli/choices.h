/* The words that options choose from. Each function names a value, and gives NULL for the one after
 * the last. */
#ifndef SRC_CLI_CHOICES_H
#define SRC_CLI_CHOICES_H

typedef const char *choice_name(int value);

/* Of the library's constants. Operators also have OPERATOR_ALL. */
choice_name operator_name, precision_name, graph_name, coarsening_name, method_name, smoother_name,
    criterion_name, site_name;

/* Of the TIME_ constants, and of the two parities. */
choice_name boundary_name, parity_name;

#endif
