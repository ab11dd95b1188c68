// A pragma turns a check on where no flag has, even inside a function.
int compare(int i, unsigned u) {
    int before = i < u;
#pragma GCC diagnostic push
#pragma GCC diagnostic warning "-Wsign-compare"
    int inside = i < u; // warning: different signedness
#pragma GCC diagnostic pop
    return before + inside + (i < u);
}
