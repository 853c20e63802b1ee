# Each test is a cmocka program.
