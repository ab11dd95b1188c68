// flags: -std=c23
constexpr unsigned wrapped = -1; // error: cannot hold this value exactly
constexpr int bare; // error: with an initializer
enum small : unsigned char { LARGE = 256 }; // error: out of range
void none();
int f(void) {
    auto nothing; // error: from an initializer
    none(1); // error: too many arguments
    undeclared(); // error: implicit declaration
    int number = nullptr; // error: incompatible types
    return; // error: without a value
}
