/* Element types as C++: their spellings, and the definitions of structs. */
#ifndef NDI_DECLARE_H
#define NDI_DECLARE_H

#include "core/text.h"
#include "core/type.h"

/* The structs that one source uses, each after those inside it. A zeroed value has none. */
typedef struct ndi_structs {
    const nd_type **types;
    ndi_strings names; /* One for each type; `failed` if memory ran out. */
} ndi_structs;

/* Adds the structs in `type`. One whose name is no identifier, or is taken, gets another. */
void ndi_add_structs(ndi_structs *structs, const nd_type *type);
void ndi_structs_free(ndi_structs *structs);

/* Prints a type whose structs have been added. */
void ndi_spell(ndi_text *out, const ndi_structs *structs, const nd_type *type);

void ndi_print_member_name(ndi_text *out, const nd_type *type, int member);

/* One of these comes before any spelling: the first defines the structs, and the second takes
 * definitions that the source has given. */
void ndi_define_structs(ndi_text *out, const ndi_structs *structs);
void ndi_adopt_structs(ndi_text *out, const ndi_structs *structs);

/* Prints static_asserts that the C++ structs have the host's layout. */
void ndi_assert_layouts(ndi_text *out, const ndi_structs *structs);

/* Takes a struct's name away, for the source to define. */
void ndi_rename_struct(ndi_structs *structs, int position);

/* Gives each struct the nd_has_layout of kernels/ndk/entry/suits.cuh. */
void ndi_describe_layouts(ndi_text *out, const ndi_structs *structs);

/* Prints a string literal, which stays text whatever it holds. */
void ndi_print_quoted(ndi_text *out, const char *text);

/* Whether a name can stand in C++ as it is. */
bool ndi_is_identifier(const char *name);

/* Gives each struct that has bools the nd_for_members of kernels/ndk/parts/convert.cuh. */
void ndi_list_bools(ndi_text *out, const ndi_structs *structs);

#endif
