/* Comes before a template, to make it define its types and functions for lanes, with a w before
 * each name. It has no include guard. */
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

#define NUMBER real
#define CONDITION mask
#define NAMED(name) w##name
#define BITS_OF REAL_BITS
#define OF_BITS BITS_REAL
#define TO_NUMBER WIDE
#define CHOSEN PICK
#define SOME ANY
#define LESSER LESSER_LANES
#define GREATER GREATER_LANES
