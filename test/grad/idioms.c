/* C++ that could mean something else once its floats carry derivatives. What one source declares
 * decides how all of it is rewritten, so each case has a source of its own. */
#include "gradients.h"

SUITE(gradients_of_idioms);

static nd_kernel kernel;

static void run(const nd_type *real) {
    const nd_array out = given(real, ND_EXTENT(12)), u = given(real, out.extent);
    OK(nd_for_each(kernel, out.extent, out, u));
    gives(out), gives(u);
}

static void define(const char *head, const char *body) {
    char *text = keep_memory(2048);
    snprintf(text, 2048,
             "%s\nvoid k(nd::index<1> i, auto out, auto u) {\n"
             "double a = u[i], b = 1.4 - a;\n%s\n}",
             head, body);
    kernel = kernel_of(text);
}

static void check(const char *head, const char *body) {
    define(head, body);
    check_gradient(run);
}

Test(gradients_of_idioms, a_conditional_of_two_variables_is_one_of_them) {
    check("const double &larger(const double &x, const double &y) { return x > y ? x : y; }",
          "double &p = a > b ? a : b; const double &q = a > b ? a : 1;\n"
          "p *= p, ++(a > b ? b : out[i]), u[i] = larger(a * a, b) * q + p;");
}

Test(gradients_of_idioms, reference_to_a_conditional_sees_later_writes) {
    check("",
          "const auto &p = a > b ? a : b; (a < b ? a : b) *= 3, a *= a, b *= b; out[i] = p * a;");
    check("double later(const double &p, double &x) { return x *= x, p; }",
          "out[i] = later(a > b ? a : b, a);");
    check("#define MAX(x, y) ((x) > (y) ? (x) : (y))",
          "const auto &p = MAX(a, b); a *= a, b *= b; out[i] = p;");
}

Test(gradients_of_idioms, reference_to_an_element_outlasts_its_expression) {
    check("", "auto f = [&x = u[i]] { return x *= x; }; f(); out[i] = f();");
    check("auto square(const double &x) { auto f = [&] { return x * x; }; return f; }",
          "auto f = square(u[i]); u[i] *= b; out[i] = f();");
    check("template <class T> struct box { T v; };\n"
          "template <class T> box<T> hold(T &&x) { return {x}; }",
          "auto own = hold(u[i]); u[i] *= own.v; out[i] = own.v;");
    check("#define REFERENCE const double &", "REFERENCE p = u[i]; u[i] *= p; out[i] = p;");
}

#define PAIR "nd::vec<double, 2> v{a, b}, w{b, a * a}; const int p = i[0] % 2, q = i[0] / 2 % 2;\n"

Test(gradients_of_idioms, arguments_are_copied_only_where_the_callee_cannot_tell) {
    check("void scale(double &x, double by) { x *= by; }\n"
          "void chain(double &x, double &y) { x *= x, y *= x; }\n"
          "double after(const double &x, auto change) { return change(), x; }",
          PAIR "scale(v[p], v[q]); chain(v[p], v[q]); (a > b ? v : w).x *= 2;\n"
               "out[i] = after(w[p], [&] { w *= w; }); u[i] = v.x * v.y;");
}

Test(gradients_of_idioms, loops_that_macros_steer_or_lines_count_are_not_repeated) {
    check("#define SKIP_FIRST if (k == 0) continue",
          "for (int k = 0; k < 3; k++) { SKIP_FIRST; a *= b; } out[i] = a;");
    check("", "for (int k = 0; k < 2; k++) {\na *= b;\n} out[i] = a * __LINE__;");
}

Test(gradients_of_idioms, reading_what_another_operand_changes_is_refused) {
    const char *const change = "double change(double &x, double by) { return x *= by; }";
    const char *const bodies[] = {"out[i] = a * change(a, b);",
                                  "out[i] = fmax(change(a, b), -a);",
                                  "auto bump = [&] { return a *= b; }; out[i] = bump() + sin(a);",
                                  "double t[2]; t[change(a, b) > 9] = a; out[i] = t[0];",
                                  "int n = 0; u(i[0] + n++) *= a + n;",
                                  "double t[2] = {a, b}; int n = 0; out[i] = t[n++] - t[n++];",
                                  "double t[2] = {a, b}; int n = 0; out[i] = t[n] * ++n;"};
    for (size_t k = 0; k < sizeof bodies / sizeof *bodies; k++) {
        define(change, bodies[k]);
        check_refused(run, "reading_what_the_same_expression_changes");
    }
}

Test(gradients_of_idioms, changes_in_a_certain_order_are_not_refused) {
    check("double change(double &x, double by) { return x *= by; }\n"
          "struct R { int a; int next() { return ++a; } };",
          "R r{1}; if (change(a, b) > 0 && a > 0) a += change(a, b) * b; out[i] = r.next() * a;\n"
          "double t[3] = {a, b}; int n = 1; t[n++] = t[n - 1], t[n++] = a * n;\n"
          "for (double *p = t; p < t + 3; p++) *p *= a;\n"
          "u[i] = t[--n] * t[--r.a];\n"
          "while (n-- > 0) (a > b ? u[i] : out[i]) *= n + 2;");
}

Test(gradients_of_idioms, reference_by_a_pointer_to_an_array_is_to_no_copy) {
    check("struct S { double w[2]; };",
          "S s{{a, 1}}, t{{2, b}}; double rows[2][2] = {{a, 1}, {2, b}};\n"
          "const double *p = (a > b ? s : t).w, *q = rows[i[0] % 2];\n"
          "s.w[0] *= b, t.w[1] *= a, rows[0][0] *= a; out[i] = p[0] * p[1] + q[0] * q[1];");
}

Test(gradients_of_idioms, traits_enumerators_and_tables_are_as_they_were) {
    check("#ifdef __CUDACC__\n#include <cuda/std/limits>\n#include <cuda/std/type_traits>\n"
          "namespace own = cuda;\n#define OF(name) own::name\n"
          "#else\n#include <limits>\n#include <type_traits>\n#define OF(name) ::name\n#endif\n"
          "enum { THREE = 3 }; double table[2] = {2, 5}; int unused;\n"
          "template <class T> T f(T x) {\n"
          "    if constexpr (!OF(std::is_floating_point<T>)::value) return x;\n"
          "    return x * x * 1e16 * OF(std::numeric_limits<T>)::epsilon();\n}",
          "double least = OF(std::numeric_limits<double>)::max();\n"
          "least = fmin(least, f(a)); out[i] = least * table[i[0] % 2] / THREE;");
}

Test(gradients_of_idioms, calls_reach_the_sources_own_functions) {
    check("double blend(double x, double y, double t) { return x * y * t; }\n"
          "template <class T> auto value_of(T x) { return x * x; }\n"
          "double normcdff(double x) { return x * x * x; }",
          "out[i] = blend(a, b, 3) + value_of(a) + normcdff(b) + "
          "::isfinite(a) * ::fmaxf(::floorf(a / 4), 2) * std::fma(a, b, 1);");
}

Test(gradients_of_idioms, calls_that_could_change_places_or_overloads_are_refused) {
    const char *const draw =
        "double draw(unsigned &s) { s = s * 69069 + 1; return s / 4e9; }\n"
        "double hash(int k) { unsigned s = k; draw(s); return draw(s); }\n"
        "struct D { double v; D(double x) { const double *p = &x; v = *p; } };\n"
        "double g(int) { return 1; } double g(double x) { return x * x; }";
    check(draw, "nd::rng r(1, i); const double first = r.uniform<double>();\n"
                "out[i] = (first - 2 * r.normal()) * g(a) + (hash(i[0]) - 3 * hash(7)) * g(2) * "
                "D(a).v * D(b).v;");
    define("", "nd::rng r(1, i); out[i] = a * (r.uniform<double>() - 2. * r.normal());");
    check_refused(run, "two_calls_with_effects_in_one_expression");
    define(draw, "unsigned s = i[0]; out[i] = draw(s) < a * draw(s) ? a : b;");
    check_refused(run, "two_calls_with_effects_in_one_expression");
    define(draw, "out[i] = g(sqrt(2)) * a;");
    check_refused(run, "deleted");
    define("struct V { double v; }; double operator/(V x, int) { return x.v; }\n"
           "double operator/(V x, double y) { return x.v / y; }",
           "out[i] = V{a} / sqrt(2);");
    check_refused(run, "deleted");
    define("struct D { double v; __device__ D(int) : v(1) {} D(double x) { v = x; } };",
           "out[i] = D(sqrt(2)).v * a;");
    check_refused(run, "deleted");
}

Test(gradients_of_idioms, what_no_tape_can_follow_is_refused) {
    define("double latest;", "if (i[0] == 0) latest = a; out[i] = b;");
    check_refused(run, "<source>:4");
    define("", "static int calls = 0; if (i[0] == 0) calls++; out[i] = b;");
    check_refused(run, "<source>:4");
    define("", "out[i] = __is_class(decltype(a)) ? a : b;");
    check_refused(run, "<source>:4");
}
