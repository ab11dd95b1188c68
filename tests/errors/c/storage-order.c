#define BIG __attribute__((scalar_storage_order("big-endian")))

struct BIG record { int number; char byte; int array[2]; } record;
void *of_number = &record.number; // error: address of a big-endian number
void *of_element = &record.array[1]; // error: address of a big-endian number
void *of_byte = &record.byte;

struct usual { int number; };
typedef struct usual reversed BIG; // error: only on the definition
struct BIG pair { _Complex float both; }; // error: is not supported
struct __attribute__((scalar_storage_order("middle"))) odd { int number; }; // error: must be 'big-endian' or
