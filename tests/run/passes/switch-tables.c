// A switch that only picks constants becomes tables.
// ir lacks: switch
#include "../support/check.h"

APART const char *name(int n) {
    switch (n) { case -1: return "a"; case 0: return "b"; case 2: case 3: return "c"; default: return "d"; }
}
APART int two_results(long long n) {
    int small = 0, large = 1;
    switch (n) { case 10: small = -3; break; case 11: large = 70000; break; case 13: small = 5, large = 6; }
    return small * large;
}
int main(void) {
    for (int n = -2; n < 5; n++) CHECK(*name(n) == "dabdccd"[n + 2]);
    CHECK(two_results(10) == -3 && two_results(12) == 0 && two_results(13) == 30 && two_results(13 + (1LL << 32)) == 0);
    return 0;
}
