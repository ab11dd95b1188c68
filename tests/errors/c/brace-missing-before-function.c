// says: this is taken for a nested function
// error anywhere: expected '}'
void first(int n) {
    if (n) {
}
int second(void) { return 2; }
