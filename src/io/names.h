/* The names of constants that manifests hold. Each list is indexed by its enumeration, and ends
 * with NULL. Files that users have saved depend on them. */
#ifndef IO_NAMES_H
#define IO_NAMES_H

extern const char *const precision_names[];
extern const char *const operator_type_names[];
extern const char *const coarsening_names[];

#endif
