#include "scenario.h"

SUITE(halo);

Test(halo, matches_numpys_pad_and_rules_compose) {
    for (int round = 0; round < 32; round++) {
        const nd_index width = ND_INDEX(random_in(0, 3), random_in(0, 5), random_in(0, 1));
        const nd_view view =
            scrambled(round % 3 ? nd_i16 : nd_vector(nd_i16, 3),
                      ND_EXTENT(2 * width.at[0] + random_in(1, 4),
                                2 * width.at[1] + random_in(1, 4), 2 * width.at[2] + 2),
                      NULL);
        const nd_array before = keep(nd_clone(view));
        const int first = round % 4, second = round / 4 % 4;
        OK(nd_fill_halo(view, first == second ? width : ND_INDEX(width.at[0], 0, 0),
                        (nd_edge)first));
        if (first != second)
            OK(nd_fill_halo(view, ND_INDEX(0, width.at[1], width.at[2]), (nd_edge)second));
        for_oracle("halo", view, before,
                   array_of(nd_i64, ND_EXTENT(5),
                            (int64_t[]){width.at[0], width.at[1], width.at[2], first, second}));
    }
    numpy("for got, u, (*widths, first, second) in cases('halo', 32):\n"
          "  u = u[tuple(slice(w, n - w) for w, n in zip(widths, u.shape))]\n"
          "  for axis, rule in enumerate([first, second, second]):\n"
          "    u = np.pad(u, [(widths[axis] * (k == axis),) * 2 for k in range(u.ndim)],\n"
          "               ['constant', 'edge', 'wrap', 'symmetric'][rule])\n"
          "  assert (got == u).all()");
}

Test(halo, bad_input_changes_nothing) {
    const nd_array a = counting(ND_EXTENT(1, 4));
    FAILS(nd_fill_halo(a, ND_INDEX(1), ND_EDGE_WRAP), ND_ERR_EXTENT,
          "a number for each axis of (1, 4)");
    FAILS(nd_fill_halo(a, ND_INDEX(0, 3), ND_EDGE_ZERO), ND_ERR_EXTENT, "want 0 to 2 on axis 1");
    FAILS(nd_fill_halo(a, ND_INDEX(-1, 1), ND_EDGE_ZERO), ND_ERR_EXTENT, "want 0 to 0 on axis 0");
    FAILS(nd_fill_halo(a, ND_INDEX(0, 2), ND_EDGE_WRAP), ND_ERR_EXTENT, "no values to repeat");
    FAILS(nd_fill_halo(a, ND_INDEX(0, 1), (nd_edge)4), ND_ERR_ARGUMENT, "4 is no edge");
    FAILS(nd_fill_halo(nd_const(a), ND_INDEX(0, 1), ND_EDGE_WRAP), ND_ERR_ACCESS, "const");
    OK(nd_fill_halo(nd_slice(a, 0, 0, 0, 1), ND_INDEX(0, 1), ND_EDGE_WRAP));
    HOLDS(a, int32_t, 0, 1, 2, 3);
    OK(nd_fill_halo(a, ND_INDEX(0, 2), ND_EDGE_ZERO));
    HOLDS(a, int32_t, 0, 0, 0, 0);
}

STEP(fill_halo) { return nd_fill_halo(s->x, ND_INDEX(1, 9), ND_EDGE_SYMMETRIC); }
