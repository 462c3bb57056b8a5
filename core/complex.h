/* Complex numbers in double precision, for setup work in which ill-conditioned input may amplify
 * rounding errors. */
#ifndef CORE_COMPLEX_H
#define CORE_COMPLEX_H

#include "core/portable.h"
#include "starmg/complex.h"

typedef starmg_complex_d dcomplex;

SHARED_FN dcomplex d_make(double re, double im)
{
    dcomplex z = {re, im};
    return z;
}

SITE_FN dcomplex d_conj(dcomplex a)
{
    return d_make(a.re, -a.im);
}

SITE_FN dcomplex d_add(dcomplex a, dcomplex b)
{
    return d_make(a.re + b.re, a.im + b.im);
}

SITE_FN dcomplex d_sub(dcomplex a, dcomplex b)
{
    return d_make(a.re - b.re, a.im - b.im);
}

SITE_FN dcomplex d_scale(double w, dcomplex a)
{
    return d_make(w * a.re, w * a.im);
}

/* sum + a b */
SITE_FN dcomplex d_madd(dcomplex sum, dcomplex a, dcomplex b)
{
    return d_make(fma(-a.im, b.im, fma(a.re, b.re, sum.re)),
                  fma(a.im, b.re, fma(a.re, b.im, sum.im)));
}

/* sum - a b */
SITE_FN dcomplex d_msub(dcomplex sum, dcomplex a, dcomplex b)
{
    return d_madd(sum, d_make(-a.re, -a.im), b);
}

SITE_FN dcomplex d_mul(dcomplex a, dcomplex b)
{
    return d_make(fma(-a.im, b.im, a.re * b.re), fma(a.im, b.re, a.re * b.im));
}

SITE_FN double d_norm2(dcomplex a)
{
    return fma(a.im, a.im, a.re * a.re);
}

SITE_FN dcomplex d_inverse(dcomplex a)
{
    return d_scale(1 / d_norm2(a), d_conj(a));
}

/* i^power a */
SITE_FN dcomplex d_rotate(dcomplex a, int power)
{
    if (power & 1)
        a = d_make(-a.im, a.re);
    return power & 2 ? d_make(-a.re, -a.im) : a;
}

#endif
