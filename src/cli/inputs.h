/* Library objects and option structs, made as the command line describes them. Whatever a command
 * does not destroy goes with the context. */
#ifndef SRC_CLI_INPUTS_H
#define SRC_CLI_INPUTS_H

#include "src/cli/options.h"

/* The library wants zero in the members that an operator does not use. */
double if_taken(const struct options *options, option_set option, double value);

/* Reads --gauge or runs --generate. `file` may be NULL. */
bool load_gauge(struct job *job, const struct options *options, starmg_field **gauge,
                starmg_gauge_file_info *file);

/* The operator on its gauge field, supplied links or coarse directory. What their files
 * decide is written into the options. */
bool load_operator(struct job *job, struct options *options, starmg_operator **op);

/* A fine operator on random links, which cost next to nothing. */
bool random_operator(struct job *job, const struct options *options, const int dims[4],
                     starmg_operator **op);

/* A file that holds one spinor, or a batch on its leading axis. */
bool read_spinors(struct job *job, const char *path, starmg_precision precision,
                  starmg_field **spinors);

/* A field of zeros with the shape and precision of `model`. */
bool field_like(struct job *job, const starmg_field *model, starmg_field **field);

/* The shape of the spinors that `op` acts on; or, if `vectors` is not 0, of a batch of them. */
bool spinor_spec(struct job *job, const starmg_operator *op, int vectors, starmg_field_spec *spec);

bool random_field(struct job *job, const starmg_field_spec *spec, uint64_t seed,
                  starmg_field **field);

/* Room for this rank's box of some spinors. The caller frees `values`, which start as zeros. */
struct host_copy {
    starmg_field_spec spec;
    int origin[4], extent[4];
    size_t entries;
    starmg_complex_d *values;
};

bool make_host_copy(struct job *job, const starmg_field *spinors, struct host_copy *host);

/* Whether `op` acts on the spinors that were read from `path`. */
bool check_fits(struct job *job, const starmg_operator *op, const starmg_field *field,
                const char *path);

/* A transfer on the aggregates of --block, as yet without vectors. */
bool create_transfer(struct job *job, const struct options *options, const starmg_operator *op,
                     int vectors, starmg_transfer **transfer);

/* Whether `op` can be coarsened as the options ask: known before there are vectors. */
bool check_coarsening(struct job *job, const struct options *options, starmg_operator *op,
                      starmg_transfer *transfer);

/* Has the coarse operator compute Xinv and Yhat. */
bool invert_coarse(struct job *job, starmg_operator *coarse);

unsigned chosen_form(const struct options *options);
starmg_coarsen_options chosen_coarsening(const struct options *options);

#endif
