// Filling a variable is no reason to keep quiet about it.
// flags: -Wuninitialized -ftrivial-auto-var-init=zero
int unset(void) {
    int number;
    return number; // warning: 'number' is used before
}

int set(void) {
    int number = 0;
    return number;
}
