/* Lets the programs link before these functions exist. */
#pragma weak b3solver_capture_next_solve
#pragma weak b3solver_describe_capture
#pragma weak b3solver_free_capture
#pragma weak b3solver_get_capture_item
#pragma weak b3solver_load_capture
#pragma weak b3solver_replay
#pragma weak b3solver_save_capture
#pragma weak b3solver_take_capture
