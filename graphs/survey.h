/* What thin links hold besides a gauge field: signs, phases and boundary values. */
#ifndef GRAPHS_SURVEY_H
#define GRAPHS_SURVEY_H

#include "core/complex.h"
#include "runtime/field.h"

/* Signs and phases show in the determinants, which therefore must otherwise be alike. In a field
 * with random determinants none is found. */
struct link_survey {
    /* The phase of the determinant of a straight line of links around each axis, which is
     * exp(3 i theta) if the links hold the angle theta. Zero if the lines differ. */
    dcomplex winding[AXES];
    bool holds_sign[AXES];
    bool holds_spread_phase[AXES]; /* one factor other than 1, on every link along the axis */
    bool holds_staggered_phases;   /* in any convention */
    bool is_open;                  /* the time links are zero on the last slice, and not all are */
    /* As in the Schroedinger functional, the spatial links are diagonal at time 0 and nowhere else.
     */
    bool has_fixed_first_slice;
};

/* The links are in double precision. Waits, and finds nothing after a failure. */
struct link_survey survey_links(const struct field *links);

/* Whether the links along `mu` hold exp(i theta) already, for a theta that shows in them. */
bool survey_finds_angle(const struct link_survey *survey, int mu, double theta);

#endif
