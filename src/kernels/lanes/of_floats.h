/* Comes before a template, to make it define its types and functions for floats. It has no include
 * guard. */
#undef NUMBER
#undef CONDITION
#undef NAMED
#undef BITS_OF
#undef OF_BITS
#undef TO_NUMBER
#undef CHOSEN
#undef SOME
#undef LESSER
#undef GREATER

#define NUMBER float
#define CONDITION bool
#define NAMED(name) name
#define BITS_OF float_bits
#define OF_BITS bits_float
#define TO_NUMBER(value) (value)
#define CHOSEN PICK_ONE
#define SOME(condition) (condition)
#define LESSER(a, b) PICK_ONE((a) < (b), a, b)
#define GREATER(a, b) PICK_ONE((a) > (b), a, b)
