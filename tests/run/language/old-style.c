/* flags: -std=gnu89 */
/* prints: 2.5 65 3 7 */
static count = 3;
double half();
int prototyped(char);

main() {
    printf("%.1f %d %d %d\n", half(5.0), prototyped('A'), later(), sum(3, 4));
    return 0;
}

double half(x) float x; { return x / 2; }
int prototyped(c) char c; { return c; }
later() { return count; }
sum(a, b) register b; { int restrict = a; return restrict + b; }
