// flags: -Wall -Wextra -Wtrampolines -Wmissing-prototypes -Wno-unused-but-set-variable
void run(void (*)(void));
int *quiet(int), loud(int);

// A nested function may set a variable, return its address, and leave only by a jump.
int *quiet(int n) {
    __label__ out;
    int value, cells[4];
    int *kept = 0;
    void set(void) { value = n; cells[1] = n; }
    int *address(void) { return &value; }
    void remember(void) { kept = &value; }
    void descend(int depth) {
        if (depth == 0)
            goto out;
        descend(depth - 1);
    }
    set();
    remember();
    descend(value + cells[1] + *kept + *address());
out:
    return 0;
}

int loud(int n) {
    __label__ out;
    void unused(void) {} // warning: the nested function 'unused' is not used
    void free_standing(void) {}
    void leave(void) { goto out; } // warning: needs a trampoline
    int own(void) {
        int unset;
        return unset + n; // warning: 'unset'
    }
    run(free_standing);
    run(leave);
    return own();
out:;
} // warning: can reach its end

int namesake(int cells[3]), hides_a_namesake(void);
int hides_a_namesake(void) {
    int namesake(int n, int cells[n]) { return cells[n - 1]; }
    return namesake(1, (int[]){0});
}
