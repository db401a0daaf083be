/* CUDA's less common math functions, whose names a kernel may take for its own. Each also has a
 * form that ends in f. Spaces surround the words. */
#ifndef NDI_RARE_MATH_H
#define NDI_RARE_MATH_H

#define NDI_RARE_MATH                                                                              \
    " sinpi cospi sincospi j0 j1 jn y0 y1 yn cyl_bessel_i0 cyl_bessel_i1 rcbrt erfcx erfinv "      \
    "erfcinv normcdf normcdfinv norm rnorm rhypot norm3d rnorm3d norm4d rnorm4d fdivide nan "      \
    "scalbn scalbln remquo llrint ilogb "

#endif
