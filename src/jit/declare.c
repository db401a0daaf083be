#include "jit/declare.h"

bool ndi_is_identifier(const char *name) {
    static const char reserved[] =
        " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t "
        "char16_t"
        " char32_t class co_await co_return co_yield compl concept const const_cast consteval "
        "constexpr"
        " constinit continue decltype default delete do double dynamic_cast else enum explicit "
        "export"
        " extern false float for friend goto if inline int long mutable namespace new noexcept not"
        " not_eq nullptr operator or or_eq private protected public register reinterpret_cast "
        "requires"
        " return short signed sizeof static static_assert static_cast struct switch template this"
        " thread_local throw true try typedef typeid typename typeof union unsigned using virtual "
        "void"
        " volatile wchar_t while xor xor_eq NULL NAN INFINITY ";
    static const char letters[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    char word[128];
    size_t length = strlen(name);
    if (length == 0 || length > 100 || strspn(name, letters) != length || *name <= '9')
        return false;
    snprintf(word, sizeof word, " %s ", name);
    return !strstr(reserved, word) && strncmp(name, "__", 2) != 0;
}

static int position_of(const ndi_structs *structs, const nd_type *type) {
    for (int i = 0; i < structs->names.count; i++)
        if (structs->types[i] == type) return i;
    return -1;
}

void ndi_add_structs(ndi_structs *structs, const nd_type *type) {
    type = ndi_innermost(type);
    if (type->kind != NDI_STRUCT || position_of(structs, type) >= 0) return;
    for (int i = 0; i < type->member_count; i++) ndi_add_structs(structs, type->members[i].type);
    int count = structs->names.count;
    const nd_type **types = realloc(structs->types, (size_t)(count + 1) * sizeof(const nd_type *));
    structs->names.failed |= !types;
    if (!types) return;
    structs->types = types;
    types[count] = type;
    const char *name = strncmp(type->name, "struct ", 7) == 0 ? type->name + 7 : type->name;
    if (ndi_is_identifier(name) && !ndi_has_string(&structs->names, name))
        ndi_add_string(&structs->names, "%s", name);
    else
        ndi_add_string(&structs->names, "nd_struct_%d", count);
}

void ndi_rename_struct(ndi_structs *structs, int position) {
    char *name = NULL;
    if (asprintf(&name, "nd_struct_%d", position) < 0) {
        structs->names.failed = true;
        return;
    }
    free(structs->names.items[position]);
    structs->names.items[position] = name;
}

void ndi_structs_free(ndi_structs *structs) {
    free(structs->types);
    ndi_strings_free(&structs->names);
}

void ndi_spell(ndi_text *out, const ndi_structs *structs, const nd_type *type) {
    if (ndi_is_scalar(type)) {
        ndi_print(out, "%s", type->spelling);
    } else if (type->kind == NDI_STRUCT) { /* An alias, which no member's name can hide. */
        ndi_print(out, "nd_type_%d", position_of(structs, type));
    } else {
        ndi_print(out, type->kind == NDI_VECTOR ? "nd::vec<" : "nd::mat<");
        ndi_spell(out, structs, type->component);
        ndi_print(out, ", %d", type->rows);
        if (type->kind == NDI_MATRIX) ndi_print(out, ", %d", type->columns);
        ndi_print(out, ">");
    }
}

void ndi_print_member_name(ndi_text *out, const nd_type *type, int member) {
    if (ndi_is_identifier(type->members[member].name))
        ndi_print(out, "%s", type->members[member].name);
    else
        ndi_print(out, "nd_member_%d", member);
}

/* Padding is spelled out only where C++ would not put it, so that braces can list the members. */
static void pad(ndi_text *out, size_t end, size_t next, int64_t alignment) {
    if (next - end >= (size_t)alignment)
        ndi_print(out, "    char nd_padding_%zu[%zu];\n", end, next - end);
}

void ndi_define_structs(ndi_text *out, const ndi_structs *structs) {
    for (int s = 0; s < structs->names.count; s++) {
        const nd_type *type = structs->types[s];
        size_t end = 0;
        ndi_print(out, "struct %s {\n", structs->names.items[s]);
        for (int i = 0; i < type->member_count; i++) {
            const nd_member_info *member = &type->members[i];
            pad(out, end, member->offset, member->type->alignment);
            ndi_print(out, "    ");
            ndi_spell(out, structs, member->type);
            ndi_print(out, " ");
            ndi_print_member_name(out, type, i);
            ndi_print(out, ";\n");
            end = member->offset + member->size;
        }
        pad(out, end, (size_t)type->size, type->alignment);
        ndi_print(out, "};\nusing nd_type_%d = struct %s;\n", s, structs->names.items[s]);
    }
}

static bool has_bools(const nd_type *type) {
    type = ndi_innermost(type);
    for (int i = 0; i < type->member_count; i++)
        if (has_bools(type->members[i].type)) return true;
    return type == nd_bool;
}

void ndi_list_bools(ndi_text *out, const ndi_structs *structs) {
    for (int s = 0; s < structs->names.count; s++) {
        const nd_type *type = structs->types[s];
        if (!has_bools(type)) continue;
        ndi_print(out, "ND_FN void nd_for_members(nd_type_%d &nd_all, auto nd_visit) {\n", s);
        for (int i = 0; i < type->member_count; i++) {
            if (!has_bools(type->members[i].type)) continue;
            ndi_print(out, "    nd_visit(nd_all.");
            ndi_print_member_name(out, type, i);
            ndi_print(out, ");\n");
        }
        ndi_print(out, "}\n");
    }
}

void ndi_adopt_structs(ndi_text *out, const ndi_structs *structs) {
    for (int s = 0; s < structs->names.count; s++)
        ndi_print(out, "using nd_type_%d = %s;\n", s, structs->names.items[s]);
}

void ndi_assert_layouts(ndi_text *out, const ndi_structs *structs) {
    for (int s = 0; s < structs->names.count; s++) {
        const nd_type *type = structs->types[s];
        const char *name = structs->names.items[s];
        ndi_print(out,
                  "static_assert(sizeof(nd_type_%d) == %zu, \"%s has %zu bytes on the host\");\n",
                  s, (size_t)type->size, name, (size_t)type->size);
        for (int i = 0; i < type->member_count; i++) {
            const nd_member_info *member = &type->members[i];
            if (!ndi_is_identifier(member->name)) continue;
            ndi_print(
                out,
                "static_assert(offsetof(nd_type_%d, %s) == %zu && sizeof(nd_type_%d::%s) == %zu,\n"
                "              \"%s.%s has offset %zu and %zu bytes on the host\");\n",
                s, member->name, member->offset, s, member->name, member->size, name, member->name,
                member->offset, member->size);
        }
    }
}

void ndi_describe_layouts(ndi_text *out, const ndi_structs *structs) {
    for (int s = 0; s < structs->names.count; s++) {
        const nd_type *type = structs->types[s];
        const nd_member_info *const end = type->members + type->member_count;
        ndi_print(out,
                  "template <class nd_own> constexpr bool nd_has_layout(nd_type_%d *, nd_own *) {\n"
                  "    if constexpr (requires { requires __is_class(nd_own) || __is_union(nd_own);",
                  s);
        for (const nd_member_info *member = type->members; member < end; member++)
            if (ndi_is_identifier(member->name))
                ndi_print(out, " sizeof(nd_own::%s);", member->name);
        ndi_print(out, " })\n        return sizeof(nd_own) == %zu", (size_t)type->size);
        for (const nd_member_info *member = type->members; member < end; member++) {
            const char *name = member->name;
            if (!ndi_is_identifier(name)) continue;
            ndi_print(out,
                      " &&\n            offsetof(nd_own, %s) == %zu && sizeof(nd_own::%s) == %zu",
                      name, member->offset, name, member->size);
            if (member->type->kind == NDI_STRUCT)
                ndi_print(out, " && nd::raw::stands_for<nd_type_%d, decltype(nd_own::%s)>()",
                          position_of(structs, member->type), name);
            else
                ndi_print(
                    out,
                    " && nd::raw::is_same_kind<decltype(nd_type_%d::%s), decltype(nd_own::%s)>()",
                    s, name, name);
        }
        ndi_print(out, ";\n    else\n        return false;\n}\n");
    }
}

void ndi_print_quoted(ndi_text *out, const char *text) {
    ndi_print(out, "\"");
    for (const char *c = text; *c; c++) {
        if (*c == '"' || *c == '\\') ndi_append(out, "\\", 1);
        ndi_append(out, (unsigned char)*c < ' ' ? "?" : c, 1);
    }
    ndi_print(out, "\"");
}
